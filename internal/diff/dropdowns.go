package diff

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/markers/options"
)

type dropdown struct {
	source string
	// annotation is the key that declares it.
	annotation string
}

// dropdowns returns a CRD's dropdowns by path, and the forms of annotation that declare them.
func dropdowns(crd *apiextensionsv1.CustomResourceDefinition) (map[string]dropdown, map[options.Format]bool) {
	byPath := map[string]dropdown{}
	forms := map[options.Format]bool{}
	for _, key := range slices.Sorted(maps.Keys(crd.Annotations)) {
		form := options.FormatSource
		if key == options.FieldsKey {
			form = options.FormatFields
		}
		fields, _ := options.Parse(map[string]string{key: crd.Annotations[key]}) // A malformed one has its own finding.
		for _, field := range fields {
			byPath[field.Path.String()] = dropdown{source: field.Source, annotation: key}
			forms[form] = true
		}
	}
	return byPath, forms
}

func (c *comparison) compareDropdowns() {
	annotations := manifest.Keys("metadata", "annotations")
	old, oldForms := dropdowns(c.old.CRD)
	updated, newForms := dropdowns(c.updated.CRD)
	anyKept := false
	for path, before := range old {
		after, kept := updated[path]
		anyKept = anyKept || kept
		switch {
		case !kept:
			const hint = "restore its marker, if a form should still offer choices"
			message := fmt.Sprintf("%s is no longer a dropdown of %q", path, before.source)
			c.atOld(rules.DropdownChanged, annotations.Key(before.annotation), message, hint, path, before.source)
		case after.source != before.source:
			const hint = "check that the new source exists, and offers the values in use"
			message := fmt.Sprintf("the dropdown of %s changes its source from %q to %q", path, before.source, after.source)
			c.atNew(rules.DropdownChanged, annotations.Key(after.annotation), message, hint, path, before.source, after.source)
		}
	}
	for form := range oldForms {
		if anyKept && !newForms[form] {
			const hint = "generate with options:format=both until every consumer reads the other form"
			message := fmt.Sprintf("the annotations no longer use the %s form; "+
				"a console that reads only that form loses its dropdowns", form)
			c.atNew(rules.DropdownChanged, annotations, message, hint, string(form))
		}
	}
}
