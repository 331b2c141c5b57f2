//go:build conformance

package conformance

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

// replay stores an example under the CRD that is there, and returns the result without metadata, or nil if it is refused.
func replay(t *testing.T, crd map[string]any, f finding.Finding) map[string]any {
	t.Helper()
	created := parse(t, f.Example)
	collection := collectionOf(crd, created)
	stored, err := apply(t, collection, created, f.ExampleUpdate == "")
	if f.ExampleUpdate != "" && err == nil {
		stored, err = apply(t, collection, parse(t, f.ExampleUpdate), true)
		assert.NoError(t, live.client.Delete().AbsPath(collection, text(created, "metadata", "name")).Do(t.Context()).Error())
	}
	if err != nil {
		return nil
	}
	delete(stored, "metadata")
	return stored
}

// compareChange returns how many examples held.
func compareChange(t *testing.T, oldText, newText string) (held int) {
	t.Helper()
	findings := diff.CRD(testkit.Object(t, oldText), testkit.Object(t, newText), live.options)
	old, before := parse(t, oldText), map[int]map[string]any{}
	require.Equal(t, "True", install(t, old))
	for i, f := range findings {
		if f.Example != "" {
			before[i] = replay(t, old, f)
			require.NotNil(t, before[i], "the old CRD refuses\n%s%s", f.Example, oldText)
		}
	}
	_, err := apply(t, crdsPath, parse(t, newText), false)
	definition, _ := rules.Replacement(rules.BestReading(testkit.Object(t, oldText)), testkit.Object(t, newText), live.options)
	require.Equal(t, err != nil, definition.Refused, "%v", err)
	for i, was := range before {
		f := findings[i]
		differs := func() bool { return !reflect.DeepEqual(was, replay(t, old, f)) }
		// The server takes a moment to serve the new schema.
		eventually(t, fmt.Sprintf("the new CRD refuses or alters\n%s%s", f.Example, newText), differs)
		held++
	}
	return held
}

func TestDiffExamples(t *testing.T) {
	held := 0
	for _, folder := range testkit.Glob(t, "testdata/diff/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			held += compareChange(t, testkit.Read(t, folder+"/old.yaml"), testkit.Read(t, folder+"/new.yaml"))
		})
	}
	assert.Equal(t, 36, held)
}

func TestRandomDiffExamples(t *testing.T) {
	held := 0
	for seed := range uint64(120) {
		r := testkit.NewRandom(seed)
		spec := r.Changed(r.Schema(3))
		// A group of its own, so that nothing of an earlier CRD is still being served.
		inGroup := strings.NewReplacer("example.com", fmt.Sprintf("seed%d.example.com", seed))
		oldText, newText := inGroup.Replace(encode(t, testkit.CRD(spec))), inGroup.Replace(encode(t, testkit.CRD(r.Changed(spec))))
		if definition, _ := rules.CRD(testkit.Object(t, oldText), live.options); !definition.Refused && oldText != newText {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				held += compareChange(t, oldText, newText)
			})
		}
	}
	t.Log(held, "examples held")
	assert.Greater(t, held, 25)
}
