// Package chart simulates the life of a Helm release with the Helm 4 SDK, and no cluster.
//
// A chart is loaded (load.go) and rendered (render.go) against a model of a cluster (cluster.go).
// A deployment (deploy.go) then takes the objects in Helm's order, and asks of each whether the
// cluster knows its kind by then. Check does that for an install and for the upgrade after it, and
// renders once more with every lookup succeeding (probe.go), to find what an install leaves out.
package chart
