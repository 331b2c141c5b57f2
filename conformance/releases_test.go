//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/discovery"
	"k8s.io/component-base/featuregate"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

// Helm's capabilities have each API version, alone and followed by the kind of each resource and subresource.
func TestReleaseDiscovery(t *testing.T) {
	_, lists, err := discovery.NewDiscoveryClient(live.client).ServerGroupsAndResources()
	require.NoError(t, err)
	var names []string
	for _, list := range lists {
		// The CRDs of other tests are in groups outside k8s.io.
		if strings.Contains(list.GroupVersion, ".") && !strings.Contains(list.GroupVersion, ".k8s.io/") {
			continue
		}
		names = append(names, list.GroupVersion)
		for _, resource := range list.APIResources {
			names = append(names, list.GroupVersion+"/"+resource.Kind)
		}
	}
	slices.Sort(names)
	assert.Equal(t, slices.Compact(names), catalog.Discovery(live.options.Version))
}

var gateMetric = regexp.MustCompile(`(?m)^kubernetes_feature_enabled\{name="(\w+)",.*\} ([01])$`)

// idleGates have no say in what is stored. They belong to client-go or component-base, or changed in a patch release.
var idleGates = regexp.MustCompile(`^(Component|Informer|NativeHistograms|WatchListClient|APIServingWithRoutine)`)

func TestReleaseGates(t *testing.T) {
	metrics, err := live.client.Get().AbsPath("/metrics").DoRaw(t.Context())
	require.NoError(t, err)
	linked := utilfeature.DefaultMutableFeatureGate.GetAllVersioned()
	compared := 0
	live.options.Version.Emulate(func() {
		for _, match := range gateMetric.FindAllStringSubmatch(string(metrics), -1) {
			if gate := featuregate.Feature(match[1]); linked[gate] != nil && !idleGates.MatchString(match[1]) {
				assert.Equal(t, match[2] == "1", utilfeature.DefaultFeatureGate.Enabled(gate), gate)
				compared++
			}
		}
	})
	assert.Greater(t, compared, 40)
}

const sampleDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: sample}, spec: {
  selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}}}}`

func releaseSamples(t *testing.T) (objects []map[string]any) {
	for document := range strings.SplitSeq(testkit.Read(t, testkit.Path("testdata/kube-versions/pods.yaml")), "---\n") {
		pod := parse(t, document)
		container := map[string]any{"name": "app", "image": "app"}
		if overlay, found := pod["container"].(map[string]any); found {
			maps.Copy(container, overlay)
			delete(pod, "container")
		}
		pod["containers"] = []any{container}
		deployment := parse(t, sampleDeployment)
		deployment["spec"].(map[string]any)["template"].(map[string]any)["spec"] = pod
		objects = append(objects, deployment)
	}
	for document := range strings.SplitSeq(testkit.Read(t, testkit.Path("testdata/kube-versions/objects.yaml")), "---\n") {
		objects = append(objects, parse(t, document))
	}
	return objects
}

// missingPaths returns the outermost paths that were sent and not stored. No sample has a value that a server omits.
func missingPaths(sent, stored map[string]any) (missing []string) {
	for _, path := range pathsIn(sent, nil) {
		_, kept := path.Get(stored)
		_, parentKept := path.Parent().Get(stored)
		if parentKept && !kept {
			missing = append(missing, path.String())
		}
	}
	return missing
}

// ungatedSample matches the samples of the checks that were added after 1.35 without a gate.
var ungatedSample = regexp.MustCompile(`"RestartContainer"|"image":\{"pullPolicy"`)

func needsRealRelease(t *testing.T, object *manifest.Object) bool {
	release := live.options.Version
	declaredElsewhere := func(field catalog.Field) bool {
		return field.History.DeclaredIn(release) != field.History.DeclaredIn(kube.Newest)
	}
	fields := catalog.Unstored(object.GVK(), object.Value, release)
	return slices.ContainsFunc(fields, declaredElsewhere) || ungatedSample.MatchString(encode(t, object.Value))
}

func TestReleaseFields(t *testing.T) {
	for i, sample := range releaseSamples(t) {
		object := testkit.Object(t, encode(t, sample))
		if !catalog.IsServed(object.GVK(), live.options.Version) {
			continue
		}
		t.Run(fmt.Sprintf("%d-%s", i, object.Kind()), func(t *testing.T) {
			if live.emulates && needsRealRelease(t, object) {
				t.Skip("an emulated server has the fields and checks of the linked release")
			}
			target := discoverCollection(t, sample, "default")
			stored, refusal := apply(t, target.path, sample, true)
			kind := builtin.Kind(object.GVK().GroupKind(), live.options.Version)
			judged := rules.Resource(object, kind, apiserver.Request{Namespace: target.namespace}, live.options)
			about := fmt.Sprintf("%s\nserver: %v\ncrdgate: %q", encode(t, sample), refusal, messages(judged.Findings))
			require.Equal(t, refusal != nil, judged.Refused, about)
			if refusal != nil {
				return
			}
			dropped := missingPaths(sample, stored)
			assert.ElementsMatch(t, dropped, missingPaths(sample, judged.Stored), about)
			assert.Equal(t, len(dropped) > 0, gateVerdict(judged.Findings, false) == trimmed, about)
		})
	}
}
