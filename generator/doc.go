// Package generator is the controller-gen plugin: a genall.Generator that turns +cozystack:options
// markers into options.cozystack.io annotations on CRDs.
//
// It works in two ways, alone or together. [Generator.WithCRD] runs the stock crd generator and
// annotates what that writes. [Generator.Manifests] annotates CRDs that are already on disk.
//
// No marker is lost in silence: one that is misspelt, misplaced or does not lead to a string is an
// error at its Go file and line, and then nothing is written. Warnings go to standard error.
package generator
