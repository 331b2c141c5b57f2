// Package helm turns a chart into objects with Helm's own code, each with the place that a person would edit.
//
// Load reads a Chart, which never changes. Resolve picks its subcharts for one set of values, and Render runs its
// templates against whatever answers their lookups. Helm's code itself runs in the sandbox, in package worker.
// What Helm then does with the objects is package release's business.
package helm
