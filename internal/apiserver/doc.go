// Package apiserver runs a kube-apiserver's own steps on one object, with no cluster:
// defaulting, and the validation of a create or an update, for CRDs and custom resources.
//
// It returns the server's errors as they are. Package rules turns them into findings.
package apiserver
