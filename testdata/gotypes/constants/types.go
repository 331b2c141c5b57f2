// +groupName=constants.example.com
// +versionName=v1
package constants

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// want client-scope: scope=Cluster
// +genclient:nonNamespaced
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Phase Phase `json:"phase,omitempty"`
	// +kubebuilder:validation:Enum=Up
	First Direction `json:"first,omitempty"`
	// +kubebuilder:validation:Enum=Down
	Second Direction `json:"second,omitempty"`
	// want enum-lacks-constant: Enum=1;2;3
	// +kubebuilder:validation:Enum=1;2
	Rank Rank   `json:"rank,omitempty"`
	Free Reason `json:"free,omitempty"`
	// want nested-metadata: generateEmbeddedObjectMeta
	Template *metav1.PartialObjectMetadata `json:"template,omitempty"`
}

// want client-scope: add +genclient:nonNamespaced
// +genclient
// +kubebuilder:resource:scope=Cluster

// Gadget has its markers one blank line away.
type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// want enum-lacks-constant: PhaseCancelled
// +kubebuilder:validation:Enum=Waiting;Done
type Phase string

const (
	PhaseNone      Phase = ""
	PhaseWaiting   Phase = "Waiting"
	PhaseDone      Phase = "Done"
	PhaseCancelled Phase = "Cancelled"
	// Deprecated: nothing writes it.
	PhaseLost  Phase = "Lost"
	phaseInner Phase = "Inner"
)

type Direction string

const (
	Up   Direction = "Up"
	Down Direction = "Down"
)

type Rank int32

const (
	Unranked Rank = iota
	Gold
	Silver
	Bronze
)

type Reason string

const Any Reason = "Any"
