// Package application checks the schemas of Cozystack's applications, as Cozystack's own API server reads them.
//
// That server decodes the JSON of an ApplicationDefinition as a CRD's schema, and fills defaults in from it. It refuses
// nothing: if it cannot read the schema, it logs that and goes on without one (pkg/registry/apps/application/rest.go).
package application

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Schema is an application's, with the definition that holds it.
type Schema struct {
	// object has the schema at manifest.ApplicationSchema, if isUnfolded is set.
	object     manifest.Unfolded
	isUnfolded bool
	// crd is one that would serve the application. It is nil if the server cannot decode the schema.
	crd      *apiserver.CRD
	findings []finding.Finding
}

// What an application is served as.
const (
	group   = "apps.cozystack.io"
	version = "v1alpha1"
)

// inCRD is where the CRD of an application has its schema.
var inCRD = manifest.SchemaPath(0).Key("properties", "spec")

const dropped = "Cozystack then serves the application without its schema and defaults"

// Read takes an object that manifest.Object.IsApplication accepts.
func Read(object *manifest.Object) *Schema {
	s := &Schema{object: manifest.Unfolded{Object: object}}
	written, _ := manifest.ApplicationSchema.Get(object.Value)
	switch text, isText := written.(string); {
	case written != nil && !isText:
		message := "openAPISchema must be a string that holds JSON, not " + manifest.Describe(written)
		s.report(rules.WrongType, manifest.ApplicationSchema, message, `write "openAPISchema: |-" and the JSON beneath it`)
		return s
	case strings.TrimSpace(text) != "":
		unfolded, mistake := object.Unfold(manifest.ApplicationSchema)
		if mistake != nil {
			mistake.Message += "; " + dropped
			mistake.Hint = "generate it again from the chart's values.schema.json"
			mistake.Consequence = finding.BreaksUsers
			s.findings = append(s.findings, *mistake)
			return s
		}
		s.object = unfolded
		s.isUnfolded = true
	}
	s.decode()
	return s
}

// written returns the schema as it is in the JSON, or nil if there is none.
func (s *Schema) written() map[string]any {
	if !s.isUnfolded {
		return nil
	}
	value, _ := manifest.ApplicationSchema.Get(s.object.Value)
	return value.(map[string]any)
}

// asCRD returns the manifest of a CRD whose objects have the application's schema as their spec.
func (s *Schema) asCRD() map[string]any {
	spec := s.written()
	if spec == nil {
		spec = map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	}
	names := map[string]any{}
	for _, key := range []string{"kind", "plural", "singular"} {
		names[key] = s.object.Text("spec", "application", key)
	}
	root := map[string]any{"type": "object", "properties": map[string]any{"spec": spec}}
	served := map[string]any{"name": version, "served": true, "storage": true, "schema": map[string]any{"openAPIV3Schema": root}}
	return map[string]any{
		"metadata": map[string]any{"name": s.Resource()},
		"spec":     map[string]any{"group": group, "scope": "Namespaced", "names": names, "versions": []any{served}},
	}
}

// fromCRD turns a path of that CRD into one of the definition.
func fromCRD(path manifest.Path) manifest.Path {
	switch {
	case path.Within(inCRD):
		return slices.Concat(manifest.ApplicationSchema, path[len(inCRD):])
	case path.Within(manifest.Keys("spec", "names")):
		return slices.Concat(manifest.Keys("spec", "application"), path[2:])
	}
	return manifest.ApplicationSchema
}

func (s *Schema) decode() {
	value := s.asCRD()
	definition, err := decode.CRD(value)
	if err == nil {
		apiserver.DefaultCRD(definition)
		s.crd = definition
		return
	}
	for _, bad := range decode.FindUndecodable(value) {
		written, _ := bad.Path.Get(value)
		message := fmt.Sprintf("%q cannot be %s here; %s", bad.Path.LastKey(), manifest.Describe(written), dropped)
		s.report(rules.WrongType, fromCRD(bad.Path), message, "write it as the schema of a CRD would")
	}
}

func (s *Schema) report(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	// The cluster stores the definition, whatever its schema.
	rule.Consequence = finding.BreaksUsers
	rule.About = finding.AboutOther
	s.findings = append(s.findings, s.object.Finding(rule, path, message, hint).Because(cause...))
}

// Resource returns the name that a CRD of the application would have.
func (s *Schema) Resource() string {
	return s.object.Text("spec", "application", "plural") + "." + group
}

// Unreadable returns why the server cannot decode the schema, if it cannot.
func (s *Schema) Unreadable() []finding.Finding {
	return s.findings
}

// Dropdowns returns those that the schema declares.
func (s *Schema) Dropdowns() []Dropdown {
	dropdowns, _ := readDropdowns(s.object.Object, s.written(), manifest.ApplicationSchema, nil)
	return dropdowns
}

// Check returns the schema's mistakes, and its dropdowns.
func (s *Schema) Check(settings rules.Options) finding.Result {
	own := *s
	own.findings = slices.Clone(s.findings)
	for _, path := range s.object.Repeated {
		message := fmt.Sprintf("%q is written twice, and the first is lost", path.LastKey())
		own.report(manifest.DuplicateKeyRule, path, message, "remove one of them")
	}
	eachSchema(s.written(), manifest.ApplicationSchema, specPath, own.checkKeys)
	if s.crd != nil && own.checkStructure() {
		own.checkDefaults(settings.Version)
	}
	result := checkDropdowns(s.object.Object, s.written(), manifest.ApplicationSchema, settings)
	result.Report(own.findings...)
	return result
}
