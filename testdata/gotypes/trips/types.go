// Package trips is also compiled by the conformance test, which makes each round trip against a real server.
// +groupName=trips.example.com
// +versionName=v1
package trips

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type Zero struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ZeroSpec `json:"spec"`
}

type ZeroSpec struct {
	// +kubebuilder:default=true
	// want go-round-trip: it becomes true
	Redact bool `json:"redact,omitempty"`
	// +kubebuilder:default=1
	// want go-round-trip: Replicas *int32
	Replicas int32 `json:"replicas,omitempty"`
	// +kubebuilder:default={a}
	// want go-round-trip: write omitzero
	Skip []string `json:"skip,omitempty"`
	// +kubebuilder:default=x
	// +nullable
	// want go-round-trip: null is stored
	Note *string `json:"note,omitempty"`
	// +kubebuilder:default=all
	// +kubebuilder:validation:Enum="";all
	// want go-round-trip: it becomes "all"
	Filter string `json:"filter,omitempty"`
	Ports  []Port `json:"ports,omitempty"`
}

type Port struct {
	// +required
	// want go-round-trip: Required value
	Open bool `json:"open,omitempty"`
}

type Sent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec has no finding for the fields beneath it that have their own.
	Spec SentSpec `json:"spec,omitempty"`
}

type SentSpec struct {
	// want go-round-trip: Unsupported value: ""
	Backup Backup `json:"backup,omitempty"`
	// +optional
	// +kubebuilder:validation:Minimum=1
	// want go-round-trip: add omitempty
	Copies int32 `json:"copies"`
}

type Backup struct {
	// +kubebuilder:validation:Enum=Full;Delta
	Mode string `json:"mode"`
}

type Pooled struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// want go-round-trip: spec.size is then stored as 0, against its default of 2
	Spec Pool `json:"spec,omitempty"`
}

type Pool struct {
	// +kubebuilder:default=2
	// +optional
	Size int32 `json:"size"`
}

// +kubebuilder:resource:scope=Cluster
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'only'"
type Value struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ValueSpec `json:"spec"`
}

type ValueSpec struct {
	// want go-round-trip: "30d" is stored, but Go cannot decode it
	Every metav1.Duration `json:"every"`
	// want go-round-trip: validation:items:Pattern
	Steps []metav1.Duration `json:"steps,omitempty"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[0-9]+[smh]$`
	// want go-round-trip: "4h0m0s"
	Keep  *metav1.Duration `json:"keep,omitempty"`
	Fixed *Fixed           `json:"fixed,omitempty"`
	// want go-round-trip: Minimum=0 and +kubebuilder:validation:Maximum=65535
	Port uint16 `json:"port,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// want go-round-trip: cannot hold the number 128
	Weight int8 `json:"weight,omitempty"`
	// want go-round-trip: use a slice
	Pair  *[2]string `json:"pair,omitempty"`
	Union *Union     `json:"union,omitempty"`
}

// +kubebuilder:validation:XValidation:rule="self == oldSelf"
type Fixed struct {
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]+[smh])+$`
	// want go-round-trip: self == oldSelf
	Lease *metav1.Duration `json:"lease,omitempty"`
	// want go-round-trip: sends it back as "1Gi"
	Size *resource.Quantity `json:"size,omitempty"`
}

// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type Union struct {
	A string `json:"a,omitempty"`
	// want go-round-trip: cannot hold the number -1
	B uint64 `json:"b,omitempty"`
}

type Tagged struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TaggedSpec `json:"spec"`
}

type TaggedSpec struct {
	// want go-round-trip: has no inline option
	Common Common `json:",inline"`
	// want go-round-trip: nests it
	Extra `json:"extra,inline"`
	// want go-round-trip: string option
	Count *int32 `json:"count,omitempty,string"`
	// want go-round-trip: export the field
	hidden string `json:"hidden,omitempty"`
	Left   `json:",inline"`
	Right  `json:",inline"`
	// want go-round-trip: loses its methods
	Wait *Wait `json:"wait,omitempty"`
	// want go-round-trip: Type=string
	Level *Level `json:"level,omitempty"`
	// want go-round-trip: Type=string
	Colour *Colour `json:"colour,omitempty"`
	Outer  *Outer  `json:"outer,omitempty"`
}

type Common struct {
	Image string `json:"image,omitempty"`
	// +kubebuilder:validation:Minimum=1
	Tries int32 `json:"tries,omitempty"`
}

type Extra struct {
	Debug bool `json:"debug,omitempty"`
}

type Left struct {
	// want go-round-trip: reads neither
	Side string `json:"side,omitempty"`
}

type Right struct {
	Side string `json:"side,omitempty"`
}

type Wait metav1.Duration

type Level int32

func (l Level) MarshalJSON() ([]byte, error) {
	name := []string{"low", "high"}[l&1]
	return json.Marshal(name)
}

type Colour int32

func (c Colour) MarshalJSON() ([]byte, error) {
	if c < 0 {
		return nil, fmt.Errorf("no colour %d", c)
	}
	return []byte(fmt.Sprintf(`"#%06x"`, int32(c))), nil
}

type Outer struct {
	Inner `json:",inline"`
	// want go-round-trip: write an UnmarshalJSON for Outer
	Other string `json:"other,omitempty"`
}

type Inner struct {
	Name string `json:"name,omitempty"`
}

func (i *Inner) UnmarshalJSON(data []byte) error {
	type plain Inner
	return json.Unmarshal(data, (*plain)(i))
}

// Sound survives every round trip.
// +kubebuilder:subresource:status
type Sound struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   SoundSpec   `json:"spec"`
	Status SoundStatus `json:"status,omitempty"`
}

type SoundSpec struct {
	// +kubebuilder:default=true
	Redact *bool `json:"redact,omitempty"`
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	Replicas int32 `json:"replicas,omitempty"`
	// +kubebuilder:default={a}
	Skip []string `json:"skip,omitzero"`
	// +kubebuilder:default=gold
	Tier string `json:"tier,omitempty"`
	// +required
	Name   string `json:"name,omitempty"`
	Backup Backup `json:"backup,omitzero"`
	// +optional
	Disks []string `json:"disks"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) == duration(oldSelf)"
	Keep *metav1.Duration `json:"keep,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	Port   uint16              `json:"port,omitempty"`
	Limit  *intstr.IntOrString `json:"limit,omitempty"`
	Memory *resource.Quantity  `json:"memory,omitempty"`
	Count  *Count              `json:"count,omitempty"`
	Extra  `json:",inline"`
}

type Count int32

func (c Count) MarshalJSON() ([]byte, error) { return json.Marshal(int32(c)) }

type SoundStatus struct {
	Took   metav1.Duration `json:"took,omitempty"`
	Backup Backup          `json:"backup,omitempty"`
}
