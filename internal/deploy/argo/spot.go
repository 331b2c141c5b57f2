package argo

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

func report(at manifest.Spot, rule finding.Rule, message, hint string) finding.Finding {
	return at.Object.Finding(rule, at.Path, message, hint)
}

func isUnknown(at manifest.Spot) bool {
	return at.Object != nil && at.Object.IsMarked(manifest.Unknown, at.Path)
}

func isTrue(at manifest.Spot) bool {
	return at.Value() == true
}

// isZero is true of a value that says nothing, which Argo CD's types cannot tell from one that is not written.
func isZero(value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(typed)), func(entry any) bool { return !isZero(entry) })
	case []any:
		return len(typed) == 0
	}
	return value == nil || value == "" || value == false
}

// withValue returns the same spot in a copy of its object, which has another value there.
func withValue(at manifest.Spot, value any) manifest.Spot {
	changed := *at.Object
	changed.Value = runtime.DeepCopyJSON(at.Object.Value)
	at.Path.Set(changed.Value, value)
	return manifest.Spot{Object: &changed, Path: at.Path}
}

// mergePatch applies a JSON merge patch that is written as YAML.
func mergePatch(value any, patch []byte) (patched map[string]any, err error) {
	original, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if patch, err = yaml.YAMLToJSON(patch); err != nil {
		return nil, err
	}
	if string(patch) != "null" {
		if original, err = jsonpatch.MergePatch(original, patch); err != nil {
			return nil, err
		}
	}
	err = utiljson.Unmarshal(original, &patched)
	return patched, err
}

// splitList reads items that commas divide.
func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// matches is Argo CD's glob, in which * crosses all but the separators. A malformed pattern matches nothing.
func matches(pattern, text string, separators ...rune) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return err == nil && compiled.Match(text)
}

// matchesAny takes globs, and regular expressions between slashes.
func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
			isMatch, _ := regexp.MatchString(pattern[1:len(pattern)-1], text) // A malformed one matches nothing.
			return isMatch
		}
		return matches(pattern, text)
	})
}

// fixedFolder returns the folder of a pattern that lies before its first wildcard or parameter.
func fixedFolder(pattern string) string {
	if index := strings.IndexAny(pattern, "*?[{"); index >= 0 {
		return path.Dir(pattern[:index] + "x")
	}
	return path.Clean(pattern)
}
