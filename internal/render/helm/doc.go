// Package helm turns a chart into objects with Helm's own code, each with the place that a person would edit.
//
// Load reads a chart, Resolve picks its subcharts for one set of values, and Render runs its templates
// against a model of a cluster. HeldBack renders once more with every lookup succeeding, to find what a
// first render leaves out. What Helm then does with the objects is package release's business.
package helm
