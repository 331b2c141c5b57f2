package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Subject says what to snapshot, and where to keep it.
type Subject struct {
	// The application whose data is copied.
	// +cozystack:options:source=appkind,path=kind
	ApplicationRef corev1.TypedLocalObjectReference `json:"applicationRef"`

	// The vault that keeps the copy. A snapshot may name one that no longer exists.
	VaultName string `json:"vaultName"`
}

// Zone is a failure domain.
// +cozystack:options:source=zone
type Zone string

// Schedule takes snapshots at intervals.
// +kubebuilder:object:root=true
// +cozystack:options:source=vault,path=spec.vaultName
type Schedule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ScheduleSpec `json:"spec"`
}

// ScheduleSpec is the desired state of a Schedule.
type ScheduleSpec struct {
	Subject `json:",inline"`

	// When to run, in cron format.
	// +kubebuilder:validation:MaxLength=64
	Cron string `json:"cron"`

	// The zones that get a replica.
	Zones []Zone `json:"zones,omitempty"`
}

// SnapshotJob takes one snapshot.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +cozystack:options:source=vault,path=spec.vaultName
type SnapshotJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   SnapshotJobSpec `json:"spec"`
	Status JobStatus       `json:"status,omitempty"`
}

// SnapshotJobSpec is the desired state of a SnapshotJob.
type SnapshotJobSpec struct {
	Subject `json:",inline"`

	// The schedule that asked for this job.
	// +cozystack:options:source=schedule,path=name
	ScheduleRef *corev1.LocalObjectReference `json:"scheduleRef,omitempty"`
}

// Snapshot records a finished copy. Its vaultName is free text, not a dropdown.
// +kubebuilder:object:root=true
type Snapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Subject `json:"spec"`
}

// Rollback restores an application from a snapshot.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Rollback struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RollbackSpec `json:"spec"`
	Status JobStatus    `json:"status,omitempty"`
}

// RollbackSpec is the desired state of a Rollback.
type RollbackSpec struct {
	// The snapshot to restore.
	// +cozystack:options:source=snapshot,path=name
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="snapshotRef is immutable"
	SnapshotRef corev1.LocalObjectReference `json:"snapshotRef"`

	// The storage class of each restored volume, by volume name.
	// +cozystack:options:source=storageclass
	StorageClasses map[string]string `json:"storageClasses,omitempty"`
}

// JobStatus is how far a job has come.
type JobStatus struct {
	// +kubebuilder:validation:Enum=Pending;Running;Succeeded;Failed
	Phase string `json:"phase,omitempty"`
}
