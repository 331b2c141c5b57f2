// +groupName=markers.example.com
// +versionName=v1
package markers

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// want ignored-marker: drops scope=Cluster
// +kubebuilder:resource:scope=Cluster,path=widgets
// +kubebuilder:resource:shortName=wd
// want ignored-marker: +kubebuilder:subresource:status
// +kubebuilder:subresources:status
// want ignored-marker: +kubebuilder:printcolumn:name=Tier
// +kubebuilder:printColumn:name=Tier,type=string,JSONPath=.spec.tier
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec `json:"spec"`
	Quiet  Quiet      `json:"quiet"`
	Placed Placed     `json:"placed"`
	Twice  Twice      `json:"twice"`
}

// +kubebuilder:resource:path=widgets
// +kubebuilder:storageversion
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// want ignored-marker: does nothing on WidgetList
// +kubebuilder:deprecatedversion
type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	Items           []Widget `json:"items"`
}

// want ignored-marker: above Widget:
// +kubebuilder:selectablefield:JSONPath=.spec.tier
type WidgetSpec struct {
	// want ignored-marker: +kubebuilder:validation:Enum=a;b
	// +kubebuilder:validation:enum=a;b
	// want ignored-marker: +kubebuilder:validation:MaxLength=5
	// +kubebuilder:MaxLength=5
	// want ignored-marker: +kubebuilder:validation:MinLength=1
	// +kubebulder:validation:MinLenght=1
	// want ignored-marker: +kubebuilder:default=a
	// +kubebuilder:validation:Default=a
	// want ignored-marker: lacks its plus
	// kubebuilder:validation:Pattern=^a
	// want ignored-marker: a space follows
	// + kubebuilder:validation:Format=hostname
	// want ignored-marker: +nullable
	// +kubebuilder:validation:Nullable
	Tier string `json:"tier,omitempty"`

	// want ignored-marker: +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Min=1
	// want ignored-marker: +kubebuilder:validation:Maximum=9
	// +kubebuilder:validation:Maximum:9
	// want ignored-marker: +kubebuilder:validation:MultipleOf=3
	// +kubebuilder:validation:MultipleOf 3
	// want ignored-marker: +optional
	// +Optional
	Size *int32 `json:"size"`

	// want ignored-marker: +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:Min=1
	// want ignored-marker: +listType=set
	// +listtype=set
	// want ignored-marker: +kubebuilder:validation:items:MaxLength=3
	// +kubebuilder:validation:Items:MaxLength=3
	// want ignored-marker: follows a sentence
	// Tags are short. +kubebuilder:validation:MaxItems=4
	Tags []string `json:"tags,omitempty"`

	// want ignored-marker: shares its line
	// +optional +kubebuilder:validation:MaxLength=2
	// want ignored-marker: /* */
	/* +kubebuilder:validation:MinLength=2 */
	// want ignored-marker: +kubebuilder:validation:XValidation:rule=
	// +kubebuilder:validation:Xvalidation:rule="self != 'no'"
	Zone string `json:"zone,omitempty"`

	// want ignored-marker: json:"note,omitempty"
	Note string `json:"note,omitEmpty"`
	// want ignored-marker: json:"mark,omitempty"
	Mark string `json:"mark, omitempty"`
}

type Placed struct {
	// want ignored-marker: end of a line
	First string `json:"first,omitempty"` // +kubebuilder:validation:MaxLength=5

	// want ignored-marker: another comment stands between
	// +kubebuilder:validation:MaxLength=6

	// A remark.

	// Second has a comment of its own.
	Second string `json:"second,omitempty"`

	// want ignored-marker: above Choice:
	// +kubebuilder:validation:ExactlyOneOf=a;b
	Choice *Choice `json:"choice,omitempty"`

	Mode  Mode  `json:"mode,omitempty"`
	Short Short `json:"short,omitempty"`
	Far   Far   `json:"far,omitempty"`
}

type Choice struct {
	A string `json:"a,omitempty"`
	B string `json:"b,omitempty"`
}

// want ignored-marker: above Placed.Mode:
// +kubebuilder:default=fast
// +kubebuilder:validation:Enum=fast;slow
type Mode string

type Name string

// want ignored-marker: is an alias
// +kubebuilder:validation:MaxLength=3
type Short = Name

// want ignored-marker: above Far:
// +kubebuilder:validation:MaxLength=7

// A remark.

// Far has a comment of its own.
type Far string

type Twice struct {
	// want ignored-marker: MaxLength=9 overrides it
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:MaxLength=9
	// +kubebuilder:default=a
	// want ignored-marker: +kubebuilder:default=a overrides it
	// +default="b"
	// +optional
	// want ignored-marker: +optional overrides it
	// +required
	Name string `json:"name,omitempty"`

	// want ignored-marker: the enum of the type Level
	// +kubebuilder:validation:Enum=low
	Level Level `json:"level,omitempty"`
}

// +kubebuilder:validation:Enum=low;high
// +kubebuilder:default=low
// +kubebuilder:validation:Optional
type Level string

// Quiet has only what is no mistake, or a harmless one.
type Quiet struct {
	// +operator-sdk:csv:customresourcedefinitions:type=spec
	// +patchStrategy=merge
	// +k8s:maxLength=3
	// +enum
	// +kubebuilder:validation:optional
	// +kubebuilder:validation:Immutable
	// +kubebuilder:validation:MaxLength:=8
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:maxLength=8
	// +kubebuilder:validation:minimum=1
	// +kubebuilder:validation:XValidation:rule="self != 'a'"
	// +kubebuilder:validation:XValidation:rule="self != 'b' +'c'"
	// // +kubebuilder:validation:MinLength=1
	// Write +kubebuilder:validation:Enum=a above a field, e.g. +required
	// optional
	Tier string `json:"tier,omitempty"` // +optional

	// +kubebuilder:validation:MaxLength=1
	// Old string `json:"old"`

	// +kubebuilder:validation:MaxLength=4

	// Name is one blank line from its marker.
	Name string `json:"name,omitempty"`

	// +kubebuilder:validation:Enum=high;low
	// +kubebuilder:default=low
	// +default=ref(LevelLow)
	// +optional
	// +kubebuilder:validation:Optional
	Level Level `json:"level,omitEmpty"`

	// +listtype=atomic
	Tags []string `json:"tags,omitempty"`

	// +kubebuilder:validation:enum=a
	Hidden string `json:"-"`

	// +kubebuilder:validation:MaxLength=1
}

type Unused struct {
	// +kubebuilder:validation:enum=a
	Tier string `json:"tier"`
}
