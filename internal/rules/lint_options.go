package rules

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/markers/options"
)

var optionsAnnotationLint = lint{
	rule: finding.Rule{
		Name: "options-annotation", Severity: finding.Error,
		Summary: "An `options.cozystack.io` annotation is malformed, repeats a path, or does not end at a string in the storage version.",
		Reason: "A console skips such an entry without a word, and the dropdown is gone. With `--sources`, an unknown source is an error too. " +
			"A key with that prefix which belongs to neither form is a warning.",
	},
	crd: checkOptions,
}

func checkOptions(l linter, crd *apiserver.CRD) {
	at := func(key string) manifest.Path { return manifest.Keys("metadata", "annotations", key) }
	_, err := options.Parse(crd.Annotations)
	for _, problem := range unjoin(err) {
		if mistake, ok := errors.AsType[*options.AnnotationError](problem); ok {
			l.flag(at(mistake.Key), mistake.Err.Error(), "regenerate it with crdgate-gen, or write each field once: "+exampleOf(mistake.Key))
		}
	}
	_, schema := crdschema.Storage(crd)
	for key, value := range crd.Annotations {
		if strings.HasPrefix(key, "options.cozystack.io/") && !options.IsKey(key) {
			l.report(asWarning(l.rule), at(key), fmt.Sprintf("nothing reads the annotation %q", key), fmt.Sprintf("did you mean %q, or %q?", options.FieldsKey, options.SourceKeyPrefix+"PATH"))
		}
		fields, _ := options.Parse(map[string]string{key: value})
		for _, field := range fields {
			if err := options.CheckSource(field.Source, l.Sources...); err != nil {
				l.flag(at(key), fmt.Sprintf("%s: %v", field.Path, err), "correct the source, or add it to the known ones")
			}
			if err := options.Resolve(schema, field.Path); err != nil && schema != nil {
				l.flag(at(key), err.Error(), "a form shows no dropdown for it; correct the path, or regenerate the CRD with crdgate-gen")
			}
		}
	}
}

func exampleOf(key string) string {
	if key == options.FieldsKey {
		return key + ": spec.planRef.name:plan,spec.tags[]:tag"
	}
	return options.SourceKeyPrefix + "planRef.name: plan"
}

func unjoin(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	return nil
}
