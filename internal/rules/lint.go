package rules

import (
	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// lint is a check for something that the server accepts. Set crd to see the whole CRD, or schema
// to see each node of each version's schema.
type lint struct {
	rule finding.Rule
	// warns lowers the severity, where the rule also covers something that the server refuses.
	warns  bool
	crd    func(l linter, crd *apiserver.CRD)
	schema func(l linter, node schemaNode)
}

// linter reports to a pass under one lint's rule.
type linter struct {
	pass *pass
	rule finding.Rule
}

func (l *lint) on(p *pass) linter {
	if l.warns {
		return linter{p, asWarning(l.rule)}
	}
	return linter{p, l.rule}
}

func (l linter) flag(path manifest.Path, message, hint string, cause ...string) reported {
	return l.pass.report(l.rule, path, message, hint, cause...)
}

func (p *pass) runLints(crd *apiserver.CRD) {
	var ofNodes []func(schemaNode)
	for _, l := range list {
		reporter := l.on(p)
		if l.crd != nil {
			l.crd(reporter, crd)
		}
		if check := l.schema; check != nil {
			ofNodes = append(ofNodes, func(node schemaNode) { check(reporter, node) })
		}
	}
	eachSchema(crd, func(node schemaNode) {
		for _, check := range ofNodes {
			check(node)
		}
	})
}

// schemaNode is valid only during the call that receives it.
type schemaNode struct {
	*crdschema.Schema
	path manifest.Path
	// typed is the schema that gives the value its type: this one, or the one that a branch of
	// allOf, anyOf, oneOf or not constrains. It is nil if there is none.
	typed *crdschema.Schema
	// underMap is set at and beneath an additionalProperties.
	underMap bool
}

func eachSchema(crd *apiserver.CRD, visit func(schemaNode)) {
	for i, version := range crd.Spec.Versions {
		if root := crdschema.Of(version); root != nil {
			path := append(make(manifest.Path, 0, 64), manifest.SchemaPath(i)...)
			schemaNode{Schema: root, typed: root, path: path}.walk(visit)
		}
	}
}

func (n schemaNode) walk(visit func(schemaNode)) {
	visit(n)
	// descend follows the same step in the typed schema.
	descend := func(child *crdschema.Schema, inTyped func(*crdschema.Schema) *crdschema.Schema, steps ...manifest.Step) {
		if child == nil {
			return
		}
		underMap := n.underMap || steps[0].Key == "additionalProperties"
		next := schemaNode{Schema: child, path: append(n.path, steps...), underMap: underMap}
		switch {
		case inTyped == nil:
			next.typed = n.typed
		case n.typed == n.Schema:
			next.typed = child
		case n.typed != nil:
			next.typed = inTyped(n.typed)
		}
		next.walk(visit)
	}
	if len(n.Properties) > 0 {
		var name string
		property := new(crdschema.Schema)
		for name, *property = range n.Properties {
			descend(property, func(typed *crdschema.Schema) *crdschema.Schema { return crdschema.Property(typed, name) },
				manifest.Step{Key: "properties"}, manifest.Step{Key: name})
		}
	}
	descend(crdschema.Items(n.Schema), crdschema.Items, manifest.Step{Key: "items"})
	descend(crdschema.Values(n.Schema), crdschema.Values, manifest.Step{Key: "additionalProperties"})
	descend(n.Not, nil, manifest.Step{Key: "not"})
	branches := func(keyword string, schemas []crdschema.Schema) {
		for i := range schemas {
			descend(&schemas[i], nil, manifest.Step{Key: keyword}, manifest.Step{Index: i, IsIndex: true})
		}
	}
	branches("allOf", n.AllOf)
	branches("anyOf", n.AnyOf)
	branches("oneOf", n.OneOf)
}
