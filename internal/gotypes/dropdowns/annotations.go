package dropdowns

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/markers/options"
)

// AnnotationsFor resolves a kind's markers against a manifest. The storage version decides.
// It returns false if the Go packages say nothing about that version.
func (t *Tracer) AnnotationsFor(k *Kind, manifest *apiextensionsv1.CustomResourceDefinition) (map[string]string, bool) {
	storage := ""
	if index, _ := crdschema.Storage(manifest); index >= 0 {
		storage = manifest.Spec.Versions[index].Name
	}
	if _, known := k.versions[storage]; !known {
		if first, marked := k.FirstMarker(); marked {
			t.Problems.Add(first, fmt.Sprintf("the storage version of %s (%q) decides its annotations, "+
				"but is not among the packages; add it to paths", manifest.Name, storage))
		}
		return nil, false
	}
	decided := t.resolve(k, storage, manifest)
	for _, name := range slices.Sorted(maps.Keys(k.versions)) {
		resolved := t.resolve(k, name, manifest)
		for _, path := range slices.Sorted(maps.Keys(resolved)) {
			other := resolved[path]
			prefix := fmt.Sprintf("warning: %s %s gives %s the source %q, but the storage version %s decides",
				manifest.Spec.Names.Kind, name, path, other.field.Source, storage)
			if stored, marked := decided[path]; !marked {
				t.Warnings.Add(other.at, prefix+", and gives it none")
			} else if stored.field.Source != other.field.Source {
				t.Warnings.Add(other.at, fmt.Sprintf("%s, and gives it %q at %s", prefix, stored.field.Source, Relative(stored.at)))
			}
		}
	}
	var fields []options.Field
	for _, path := range slices.Sorted(maps.Keys(decided)) {
		if _, err := options.Annotations([]options.Field{decided[path].field}, t.Format); err != nil {
			t.Problems.Add(decided[path].at, err.Error())
		} else {
			fields = append(fields, decided[path].field)
		}
	}
	annotations, err := options.Annotations(fields, t.Format)
	t.Problems.AddError(err)
	return t.keepHandWritten(annotations, k.versions[storage].claims), true
}

// resolve returns the winning claim for each field of one version, by path.
func (t *Tracer) resolve(k *Kind, name string, manifest *apiextensionsv1.CustomResourceDefinition) map[string]claim {
	claims := k.versions[name].claims
	if len(claims) == 0 {
		return nil
	}
	var schema *crdschema.Schema
	if index := crdschema.VersionIndex(manifest, name); index >= 0 {
		schema = crdschema.Of(manifest.Spec.Versions[index])
	} else {
		schema = k.versions[name].schema()
	}
	winners, previous := map[string]claim{}, map[string]claim{}
	for _, c := range claims {
		target, err := options.Target(schema, c.field.Path)
		if err == nil && c.handWritten != nil {
			err = options.Resolve(schema, c.field.Path)
		}
		if err != nil {
			t.Problems.Add(c.at, fmt.Sprintf("in %s %s, %v", manifest.Spec.Names.Kind, name, err))
			continue
		}
		c.field.Path = target
		path := target.String()
		switch winner, contested := winners[path]; {
		case !contested:
			winners[path] = c
		case previous[path].depth == c.depth && previous[path].field.Source != c.field.Source:
			t.Problems.Add(c.at, fmt.Sprintf("%s has two sources at the same level: %q here, and %q at %s; remove one",
				path, c.field.Source, previous[path].field.Source, Relative(previous[path].at)))
		case winner.handWritten != nil && winner.field.Source != c.field.Source:
			t.Warnings.Add(c.at, fmt.Sprintf("warning: the annotation at %s gives %s the source %q, and overrides this marker",
				Relative(winner.at), path, winner.field.Source))
		}
		previous[path] = c
	}
	return winners
}
