// Package change holds what a change does to the objects of a cluster, as reports show it.
package change

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Plan is what a change does to all clusters.
type Plan struct {
	Changes []Change
	// Unseen says what else may change, and why that is not known.
	Unseen []string
	// AlwaysRestart are the workloads whose Pods have a random value, and so are replaced without a change.
	AlwaysRestart []string
}

// Action is what happens to an object.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Change is what happens to one object of one cluster. Its JSON keys are promised to users.
type Change struct {
	Action Action `json:"action"`
	// Object is Kind/name, as in a finding.
	Object    string `json:"object"`
	Namespace string `json:"namespace,omitempty"`
	// Cluster is the entry of the configuration, or a destination of Argo CD. It is "" for plain files.
	Cluster string  `json:"cluster,omitempty"`
	Unit    string  `json:"unit"`
	File    string  `json:"file,omitempty"`
	Fields  []Field `json:"fields"`
	// Recreated is set for an update that deletes the object and makes it anew.
	Recreated bool `json:"recreated,omitempty"`
	// Loses says what data goes with a deletion.
	Loses    string  `json:"loses,omitempty"`
	Restarts bool    `json:"restarts,omitempty"`
	Images   []Image `json:"images,omitempty"`
	IsCRD    bool    `json:"-"`
}

// Field is a value that differs. A side that lacks it is nil.
type Field struct {
	Path   string `json:"path"`
	Before any    `json:"before,omitempty"`
	After  any    `json:"after,omitempty"`
}

// Image is that of a container. Before is "" for a new one.
type Image struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after"`
}

// Sort puts the plan in an order that is the same on every run, and drops repeats.
func (p *Plan) Sort() {
	order := func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.File, b.File),
		)
	}
	slices.SortFunc(p.Changes, func(a, b Change) int {
		if byName := order(a, b); byName != 0 {
			return byName
		}
		return cmp.Compare(a.Effect(), b.Effect())
	})
	p.Changes = slices.CompactFunc(p.Changes, func(a, b Change) bool { return order(a, b) == 0 && a.Effect() == b.Effect() })
	p.AlwaysRestart = slices.Compact(slices.Sorted(slices.Values(p.AlwaysRestart)))
	p.Unseen = slices.Compact(slices.Sorted(slices.Values(p.Unseen)))
}

// Name is what people call the object.
func (c Change) Name() string {
	kind, name, _ := strings.Cut(c.Object, "/")
	return kind + " " + strings.TrimPrefix(c.Namespace+"/"+name, "/")
}

// Effect is the same for the changes that do the same to the same object, wherever that is.
func (c Change) Effect() string {
	c.Cluster, c.Unit, c.File = "", "", ""
	text, _ := json.Marshal(c) // Its values were decoded from JSON or YAML.
	return string(text)
}

// Hide passes the texts of the plan's objects through one function, and its names and reasons through another.
func (p *Plan) Hide(hide, hideName func(string) string) {
	for i := range p.Changes {
		c := &p.Changes[i]
		for _, text := range []*string{&c.Object, &c.Namespace, &c.Cluster, &c.Unit} {
			*text = hideName(*text)
		}
		for j, field := range c.Fields {
			c.Fields[j] = Field{hide(field.Path), manifest.WithTexts(field.Before, hide), manifest.WithTexts(field.After, hide)}
		}
		for j, image := range c.Images {
			c.Images[j] = Image{hide(image.Before), hide(image.After)}
		}
	}
	for _, texts := range [][]string{p.Unseen, p.AlwaysRestart} {
		for i, text := range texts {
			texts[i] = hideName(text)
		}
	}
}
