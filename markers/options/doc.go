// Package options reads and writes the options.cozystack.io annotations, which tell a form renderer
// that a string field of a custom resource is a dropdown, and where its choices come from.
//
// A [Field] pairs a [Path] into a CRD's schema with the name of a source. [Annotations] writes
// fields in a [Format], and [Parse] reads them back from either format. [Resolve] checks a path
// against a schema, and [Graft] puts the sources into a schema as x-cozystack-options keys.
package options
