// Package validate says whether a Kubernetes API server would take a CustomResourceDefinition and
// store what was written. It runs the server's own code, and needs no cluster.
//
// [Files] checks YAML or JSON, and gives findings with lines. [CRD] checks a typed object, which
// cannot hold an undeclared key but can be wrong in every other way.
//
// Both are safe for concurrent use. The server's code reads its version from process-wide state, so
// calls that ask for different versions take turns, and other code in the process that uses
// k8s.io/apiserver's compatibility version sees the chosen one while a call runs.
package validate
