//go:build conformance

package conformance

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/gotypes/check"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/testdata/gotypes/trips"
)

var tripTypes = map[string]reflect.Type{
	"Zero": reflect.TypeFor[trips.Zero](), "Sent": reflect.TypeFor[trips.Sent](), "Pooled": reflect.TypeFor[trips.Pooled](),
	"Value": reflect.TypeFor[trips.Value](), "Tagged": reflect.TypeFor[trips.Tagged](), "Sound": reflect.TypeFor[trips.Sound](),
}

// roundTrip stores an object, decodes it into its compiled type, and sends that back. It returns what went wrong, or "".
func roundTrip(t *testing.T, crd, object map[string]any) string {
	t.Helper()
	collection, name := collectionOf(crd, object), text(object, "metadata", "name")
	stored, err := apply(t, collection, object, false)
	require.NoError(t, err, encode(t, object))
	defer func() { assert.NoError(t, live.client.Delete().AbsPath(collection, name).Do(t.Context()).Error()) }()

	decoded := reflect.New(tripTypes[text(object, "kind")]).Interface()
	if err := utiljson.Unmarshal([]byte(encode(t, stored)), decoded); err != nil {
		return "cannot decode"
	}
	request := live.client.Put().AbsPath(collection, name).SetHeader("Content-Type", "application/json")
	if err := request.Body([]byte(encode(t, decoded))).Do(t.Context()).Error(); err != nil {
		require.True(t, apierrors.IsInvalid(err), err)
		return "refuses"
	}
	updated, err := get(collection, name)
	require.NoError(t, err)
	if !reflect.DeepEqual(stored["spec"], updated["spec"]) {
		return "changes"
	}
	return ""
}

func TestGoRoundTrips(t *testing.T) {
	folder := testkit.Path("testdata", "gotypes", "trips")
	files, err := filepath.Glob(filepath.Join(testkit.GenerateCRDs(t, folder), "*.yaml"))
	require.NoError(t, err)
	crds := map[string]map[string]any{}
	var objects []*manifest.Object
	for _, file := range files {
		definition := parse(t, testkit.Read(t, file))
		require.Equal(t, "True", install(t, definition))
		crds[text(definition, "spec", "names", "kind")] = definition
		objects = append(objects, testkit.Object(t, testkit.Read(t, file)))
	}
	program, err := gotypes.Load(t.Context(), []string{folder}, "")
	require.NoError(t, err)
	findings := check.Committed(program, objects, live.options.Version).Sorted().Findings
	testkit.AssertWantedInGo(t, folder, findings)

	for _, found := range findings {
		example := parse(t, found.Example)
		harm := roundTrip(t, crds[text(example, "kind")], example)
		assert.NotEmpty(t, harm, found.Message)
		if strings.Contains(found.Message, "cannot decode") {
			assert.Equal(t, "cannot decode", harm, found.Message)
		}
	}

	// The kind without findings takes the values that fail in the others.
	sound := parse(t, `{apiVersion: trips.example.com/v1, kind: Sound, metadata: {name: sound},
  spec: {name: a, redact: false, skip: [], keep: 4h0m0s, port: 65535, count: 0, memory: 1Gi, debug: true}}`)
	assert.Empty(t, roundTrip(t, crds["Sound"], sound))
}
