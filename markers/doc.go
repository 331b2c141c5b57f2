// Package markers defines the +cozystack:options marker for controller-tools.
//
//	// +cozystack:options:source=appkind,path=kind
//	ApplicationRef corev1.TypedLocalObjectReference `json:"applicationRef"`
//
// Package generator turns the markers into annotations, and package options reads those.
package markers
