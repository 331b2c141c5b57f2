// Package rules turns a CRD or a custom resource into findings. It does no I/O.
//
// CRD follows the server's order: what YAML changed, the typed patch, decoding, then validation.
// After each step it mends its own copy of the object where the intent is plain, so that one
// mistake gives one finding and the later steps still run. The lints come last: they report what
// the server accepts but should not be trusted with. Each lint_*.go file holds whole rules.
package rules
