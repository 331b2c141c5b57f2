// Command schemagen prints the patch schema that internal/typedpatch embeds.
package main

import (
	"log"
	"os"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
)

func main() {
	text, err := typedpatch.GenerateCRDSchema()
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(text); err != nil {
		log.Fatal(err)
	}
}
