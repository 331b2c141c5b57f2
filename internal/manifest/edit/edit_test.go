package edit_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/manifest/edit"
	"github.com/cozystack/crdgate/internal/testkit"
)

func ours(key string) bool { return strings.HasPrefix(key, "o/") }

// annotate sets the o/ annotations of a text's last object.
func annotate(t *testing.T, text string, wanted map[string]string) (string, error) {
	t.Helper()
	read, err := manifest.NewFile("f", []byte(text))
	require.NoError(t, err)
	file := edit.Open(read, []byte(text))
	if len(file.Objects) > 0 {
		file.Annotate(file.Objects[len(file.Objects)-1], wanted, ours)
	}
	edited, err := file.Bytes()
	return string(edited), err
}

var wanted = map[string]string{"o/a": "1", "o/b": "x:y"}

var layouts = map[string]struct{ before, after string }{
	"no annotations": {
		"metadata:   # m\n    # the name\n    name: w\n",
		"metadata:   # m\n    annotations:\n        o/a: \"1\"\n        o/b: x:y\n    # the name\n    name: w\n",
	},
	"among others": {
		"metadata:\n  annotations:\n    c: |\n      # text\n\n    # about z\n    z: v\n",
		"metadata:\n  annotations:\n    c: |\n      # text\n    o/a: \"1\"\n    o/b: x:y\n\n    # about z\n    z: v\n",
	},
	"changed and stale": {
		"metadata:\n  annotations:\n    o/b: 'old'  # why\n    o/c: long\n      text\n    o/a: >-\n      old\n  name: w",
		"metadata:\n  annotations:\n    o/b: 'x:y'  # why\n    o/a: \"1\"\n  name: w",
	},
	"null annotations": {
		"metadata:\n  annotations: null # none\n  name: w\n",
		"metadata:\n  annotations: # none\n    o/a: \"1\"\n    o/b: x:y\n  name: w\n",
	},
	"CRLF, mark, two documents, no final newline": {
		"\ufeffa:   1\r\n--- # é\r\nmetadata:\r\n  annotations:\r\n    a: b",
		"\ufeffa:   1\r\n--- # é\r\nmetadata:\r\n  annotations:\r\n    a: b\r\n    o/a: \"1\"\r\n    o/b: x:y",
	},
	"block of text, no final newline": {
		"metadata:\n  annotations:\n    a: |\n      text",
		"metadata:\n  annotations:\n    a: |\n      text\n    o/a: \"1\"\n    o/b: x:y",
	},
	"List": {
		"kind: List\nitems:\n- metadata:\n    name: w\n",
		"kind: List\nitems:\n- metadata:\n    annotations:\n      o/a: \"1\"\n      o/b: x:y\n    name: w\n",
	},
	"empty braces": {
		"metadata:\n  annotations: {}\n",
		"metadata:\n  annotations: {\"o/a\": \"1\", \"o/b\": \"x:y\"}\n",
	},
	"flow": {
		"metadata: {name: é, annotations: {o/a: old, o/c: two words, o/d: x}}\n",
		"metadata: {name: é, annotations: {o/a: \"1\", \"o/b\": \"x:y\"}}\n",
	},
	"JSON": {
		"{\n\t\"metadata\": {\n\t\t\"name\": \"w\"\n\t}\n}\n",
		"{\n\t\"metadata\": {\n\t\t\"annotations\": {\n\t\t\t\"o/a\": \"1\",\n\t\t\t\"o/b\": \"x:y\"\n\t\t},\n" +
			"\t\t\"name\": \"w\"\n\t}\n}\n",
	},
}

func TestNoOtherByteChanges(t *testing.T) {
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{layout.before, layout.after} {
				edited, err := annotate(t, text, wanted)
				require.NoError(t, err)
				assert.Equal(t, layout.after, edited)
			}
		})
	}
}

func TestRemovingTheLastAnnotationUndoesAdding(t *testing.T) {
	names := []string{
		"no annotations", "among others", "List", "JSON",
		"block of text, no final newline", "CRLF, mark, two documents, no final newline",
	}
	for _, name := range names {
		edited, err := annotate(t, layouts[name].after, nil)
		require.NoError(t, err)
		assert.Equal(t, layouts[name].before, edited)
	}
}

func TestRefusesUnsafeEdits(t *testing.T) {
	for text, want := range map[string]string{
		"metadata:\n  annotations: &a\n    k: v\n  labels: *a\n": "anchor",
		"a: &a {k: v}\nmetadata:\n  annotations: *a\n":           "anchor",
		"metadata: {}\n# caf\xe9\n":                              "not UTF-8",
		"a: [\n---\nmetadata: {}\n":                              "f:1",
		"metadata: text\n":                                       "not a map",
	} {
		_, err := annotate(t, text, wanted)
		assert.ErrorContains(t, err, want, text)
	}
}

// editsOrRefuses reports whether the text was edited; if so, it must have the annotations and be stable.
func editsOrRefuses(t *testing.T, text string) bool {
	edited, err := annotate(t, text, wanted)
	if err != nil || edited == text {
		return false
	}
	file, err := manifest.NewFile("f", []byte(edited))
	require.NoError(t, err)
	objects, unreadable := file.Objects()
	require.Empty(t, unreadable, "%q", text)
	got := objects[len(objects)-1].Annotations()
	maps.DeleteFunc(got, func(key, _ string) bool { return !ours(key) })
	require.Equal(t, wanted, got, "%q", text)
	again, err := annotate(t, edited, wanted)
	require.NoError(t, err)
	require.Equal(t, edited, again)
	return true
}

func TestDamagedFiles(t *testing.T) {
	edited := 0
	testkit.Seeds(t, 500, func(t *testing.T, r *testkit.Random) {
		for _, name := range slices.Sorted(maps.Keys(layouts)) {
			if editsOrRefuses(t, r.Damage(layouts[name].before)) {
				edited++
			}
		}
	})
	assert.Greater(t, edited, 500)
}

func FuzzAnnotate(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout.before)
	}
	f.Fuzz(func(t *testing.T, text string) { editsOrRefuses(t, text) })
}
