package rules

import (
	"errors"
	"fmt"
	"slices"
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
		Summary: "An `options.cozystack.io` annotation is malformed, repeats a path, " +
			"or does not end at a string in the storage version.",
		Reason: "A console skips such an entry without a word, and the dropdown is gone. " +
			"With `--sources` or `--sources-from`, an unknown source is an error too. " +
			"A key with that prefix which belongs to neither form is a warning.",
	},
	crd: checkOptions,
}

func checkOptions(l linter, crd *apiserver.CRD) {
	at := func(key string) manifest.Path { return manifest.Keys("metadata", "annotations", key) }
	_, err := options.Parse(crd.Annotations)
	for _, problem := range unjoin(err) {
		if mistake, ok := errors.AsType[*options.AnnotationError](problem); ok {
			hint := "regenerate it with crdgate-gen, or write each field once: " + exampleOf(mistake.Key)
			l.flag(at(mistake.Key), mistake.Err.Error(), hint, "entry", entryBehind(mistake, crd.Annotations[mistake.Key]))
		}
	}
	_, schema := crdschema.Storage(crd)
	for key, value := range crd.Annotations {
		if strings.HasPrefix(key, "options.cozystack.io/") && !options.IsKey(key) {
			hint := fmt.Sprintf("did you mean %q, or %q?", options.FieldsKey, options.SourceKeyPrefix+"PATH")
			l.pass.report(asWarning(l.rule), at(key), fmt.Sprintf("nothing reads the annotation %q", key), hint)
		}
		fields, _ := options.Parse(map[string]string{key: value})
		for _, field := range fields {
			if err := options.CheckSource(field.Source, l.pass.options.Sources...); err != nil {
				const hint = "correct the source, or add it to the known ones"
				l.flag(at(key), fmt.Sprintf("%s: %v", field.Path, err), hint, "source", field.Path.String(), field.Source)
			}
			if err := options.Resolve(schema, field.Path); err != nil && schema != nil {
				const hint = "a form shows no dropdown for it; correct the path, or regenerate the CRD with crdgate-gen"
				l.flag(at(key), err.Error(), hint, "path", field.Path.String())
			}
		}
	}
}

// entryBehind returns the entry of an annotation's value that a mistake is about, or "" if it takes another
// annotation to make it. An entry that is written twice shows both whether it is malformed and that it repeats.
func entryBehind(mistake *options.AnnotationError, value string) string {
	same := func(problem error) bool { return problem.Error() == mistake.Error() }
	for entry := range strings.SplitSeq(value, ",") {
		_, err := options.Parse(map[string]string{mistake.Key: entry + "," + entry})
		if slices.ContainsFunc(unjoin(err), same) {
			return strings.TrimSpace(entry)
		}
	}
	return ""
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
