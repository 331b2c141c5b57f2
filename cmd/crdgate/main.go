// Command crdgate checks that a cluster will take a change to CRDs and store what was written.
package main

import (
	"os"
	"runtime"

	"github.com/cozystack/crdgate/internal/cli"
)

func main() {
	// The server's code makes much garbage and keeps little, so the collector would run all the time.
	// This is never touched, and takes no memory; unlike a memory limit, it does no harm on large input.
	ballast := make([]byte, 64<<20)
	status := cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
