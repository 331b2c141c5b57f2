// Package v1alpha1 is an example API for snapshots of applications.
// +groupName=snapshots.example.com
package v1alpha1
