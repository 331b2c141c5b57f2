//go:build dist

package e2e

import "testing"

func TestPackaging(t *testing.T) { runScripts(t, "dist") }
