// Package releases has what releases of controller-gen treat differently. Each CRD beside it is the output of one.
// +groupName=releases.example.com
// +versionName=v1
package releases

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:resource:shortName=wd
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Tier,type=string,JSONPath=.spec.tier
// +kubebuilder:metadata:labels=team=a
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WidgetSpec `json:"spec"`
}

// +kubebuilder:validation:ExactlyOneOf=first;second
// +kubebuilder:validation:AtMostOneOf=second;third
// +kubebuilder:validation:AtLeastOneOf=third;tier
type WidgetSpec struct {
	First  *string `json:"first,omitempty"`
	Second *string `json:"second,omitempty"`
	Third  *string `json:"third,omitempty"`
	// +kubebuilder:validation:Enum=gold;silver
	// +kubebuilder:title=Tier
	Tier Tier `json:"tier,omitempty"`
	// +k8s:required
	// +k8s:immutable
	Name string `json:"name,omitempty"`
	// +k8s:maxItems=3
	// +k8s:listType=set
	Tags []string `json:"tags,omitempty"`
	// +k8s:optional
	Mode   Mode               `json:"mode"`
	Part   Part               `json:"part,omitzero"`
	Text   *Text              `json:"text,omitempty"`
	Word   Word               `json:"word,omitempty"`
	Size   *resource.Quantity `json:"size,omitempty"`
	Probe  *corev1.Toleration `json:"probe,omitempty"`
	Policy corev1.PullPolicy  `json:"policy,omitempty"`
}

// +kubebuilder:validation:Enum=gold;silver;tin
// +kubebuilder:validation:MaxLength=8
type Tier string

// +k8s:enum
type Mode string

const Fast Mode = "Fast"

type Part struct {
	Name string `json:"name,omitempty"`
}

type Text int32

func (Text) MarshalText() ([]byte, error) { return nil, nil }

// +kubebuilder:validation:MaxLength=4
type Word = string
