// Command crdgate-gen is controller-gen with the +cozystack:options plugin built in.
package main

import (
	"os"

	_ "github.com/cozystack/crdgate/internal/ballast"
	"github.com/cozystack/crdgate/internal/generate"
)

func main() {
	os.Exit(generate.Main(os.Args[1:], os.Stdout, os.Stderr))
}
