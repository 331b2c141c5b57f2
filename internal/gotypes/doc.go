// Package gotypes reads the Go behind CRDs as controller-gen does, with controller-tools' own loader and parser.
//
// A Program is the loaded packages. A Reading is what one release of controller-gen makes of them: a Kind has the CRD
// that it would write, and a Value is the Go side of one node of that CRD's schema. The checks are in the packages
// beneath. Declarations are type-checked, and nothing is compiled or run. None of it is safe for concurrent use.
package gotypes
