// Command crdgate-gen is controller-gen with the +cozystack:options plugin built in.
package main

import (
	"os"

	"github.com/cozystack/crdgate/internal/generate"
)

func main() {
	os.Exit(generate.Main(os.Args[1:], os.Stdout, os.Stderr))
}
