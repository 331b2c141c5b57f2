// Package diff finds what a new version of a CRD breaks for those who use the old one.
//
// sets.go pairs the CRDs of two inputs, and crd.go compares one pair. schema.go walks two schemas
// side by side, and it and its neighbours list each change that might refuse or alter a value,
// with a way to make such a value. example.go builds whole objects around those, and asks the
// server's code. A change is an error when it is certain or an example confirms it, a warning when
// it cannot be decided, and nothing when it is shown to be safe.
package diff
