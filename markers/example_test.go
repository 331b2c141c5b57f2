package markers_test

import (
	"fmt"
	"log"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/markers"
)

func ExampleRegister() {
	registry := &ctmarkers.Registry{}
	if err := markers.Register(registry); err != nil {
		log.Fatal(err)
	}
	const comment = "+cozystack:options:source=appkind,path=kind"
	value, err := registry.Lookup(comment, ctmarkers.DescribesField).Parse(comment)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", value)
	// Output: {Source:appkind Path:kind}
}
