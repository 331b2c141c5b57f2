// Command crdgate checks that a cluster will take a change and store what was written.
package main

import (
	"os"

	_ "github.com/cozystack/crdgate/internal/ballast"
	"github.com/cozystack/crdgate/internal/cli"
	_ "github.com/cozystack/crdgate/internal/cli/headstart"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
