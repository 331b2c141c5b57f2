package generator_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/cozystack/crdgate/generator"
)

// generate is a controller-gen of one's own, with the plugin in place of the stock crd generator.
func generate(packages, folder string) error {
	var plugin genall.Generator = generator.Generator{Format: "fields"}.WithCRD(crd.Generator{})
	runtime, err := genall.Generators{&plugin}.ForRoots(packages)
	if err != nil {
		return err
	}
	runtime.OutputRules.Default = genall.OutputToDirectory(folder)
	if failed := runtime.Run(); failed {
		return fmt.Errorf("generating CRDs for %s failed", packages)
	}
	return nil
}

func Example() {
	folder, err := os.MkdirTemp("", "crds")
	if err != nil {
		log.Fatal(err)
	}
	if err := generate("../testdata/example/api/...", folder); err != nil {
		log.Fatal(err)
	}
	written, err := os.ReadFile(filepath.Join(folder, "snapshots.example.com_snapshots.yaml"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", regexp.MustCompile(`options\.cozystack.*`).Find(written))
	if err := os.RemoveAll(folder); err != nil {
		log.Fatal(err)
	}
	// Output: options.cozystack.io/fields: spec.applicationRef.kind:appkind
}
