//go:build conformance

package conformance

import (
	"fmt"
	"hash/fnv"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	offline "github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func needHelm3(t *testing.T) {
	if live.options.Version.String() != "1.34" {
		t.Skip("a patch is made in the client, so one release of the server is enough: 1.34")
	}
}

func newHelm3Release(t *testing.T, name string) release {
	r := newRelease(t, name)
	r.isHelm3 = true
	return r
}

func TestHelm3Releases(t *testing.T) {
	needHelm3(t)
	for _, sample := range testkit.SampleReleases(t, t.TempDir()) {
		// --server-side=false stands for Helm 4 too, which alone refuses this one.
		if sample.Name == "name-and-generate-name" {
			continue
		}
		t.Run(sample.Name, func(t *testing.T) {
			r := newHelm3Release(t, "h3-"+sample.Name)
			r.try(sample)
			// Helm 4's run of the samples needs their CRDs and node ports. After a failed render there is no release.
			_, err := r.helm("uninstall", r.name, "--ignore-not-found", "--wait=false")
			require.NoError(t, err)
		})
	}
}

// walk upgrades one object from mutant to mutant, with Helm 3 and in crdgate's cluster.
type walk struct {
	release
	collection collection
	chart      string
	model      *offline.Cluster
	// written is the last that Helm has applied.
	written map[string]any
	counts  *tally
}

func TestHelm3MutatedUpdates(t *testing.T) {
	needHelm3(t)
	files := readSeeds(t)
	seen := vocabulary{}
	for _, file := range files {
		for _, seed := range file.objects {
			seen.learn(seed)
		}
	}
	additions := readAdditions(t)
	counts := &tally{leftOut: map[string]int{}}
	for _, file := range files {
		hash := fnv.New64()
		_, _ = hash.Write([]byte(file.name))
		edit := editor{random: testkit.NewRandom(hash.Sum64() + *mutationSeed), seen: seen, additions: additions}
		for i, seed := range file.objects {
			name := fmt.Sprint("h3-", file.name, "-", i)
			t.Run(name, func(t *testing.T) { newWalk(t, name, seed, counts).run(edit) })
		}
	}
	t.Logf("seed %d: %+v", *mutationSeed, *counts)
	assert.Greater(t, counts.stored, counts.mutants/5, "too few mutants were stored")
	assert.Greater(t, counts.refusals, counts.mutants/5, "too few mutants were refused")
	assert.GreaterOrEqual(t, 100*counts.caught, 98*counts.refusals, "under 98% of the refusals were caught")
}

func newWalk(t *testing.T, name string, seed map[string]any, counts *tally) *walk {
	if text(seed, "kind") == "Namespace" {
		// Other tests use the seed's own, which this server never finishes deleting.
		seed["metadata"].(map[string]any)["name"] = name + "-seed"
	}
	w := &walk{release: newHelm3Release(t, name), model: offline.New(live.options), written: seed, counts: counts}
	w.collection = discoverCollection(t, seed, name)
	w.chart = testkit.Chart(`{{ .Files.Get "object.json" }}`).Write(t)
	stored, err := w.upgrade(seed)
	require.NoError(t, err)
	t.Cleanup(func() { w.collection.remove(t, seed) })
	if text(seed, "kind") == "PersistentVolumeClaim" {
		w.collection.bind(t, stored)
	}
	answer := w.write(w.model, seed)
	require.False(t, finding.HasError(answer.Findings), "false alarm on a seed: %s", messages(answer.Findings))
	return w
}

func (w *walk) upgrade(object map[string]any) (stored map[string]any, err error) {
	testkit.Files{"object.json": encode(w.t, object)}.WriteTo(w.t, w.chart)
	if _, err := w.helm("upgrade", "--install", w.name, w.chart); err != nil {
		return nil, err
	}
	stored, err = get(w.collection.path, text(object, "metadata", "name"))
	require.NoError(w.t, err)
	return stored, nil
}

func (w *walk) write(model *offline.Cluster, object map[string]any) offline.Answer {
	sender := rules.Sender{Method: profile.ClientSide}
	sent := testkit.Object(w.t, encode(w.t, object))
	return model.Write(offline.Write{Object: sent, Namespace: w.collection.namespace, Manager: "helm", Sender: sender})
}

func (w *walk) run(edit editor) {
	for range 2 + len(pathsIn(w.written, nil))/15 {
		mutant := runtime.DeepCopyJSON(w.written)
		change := edit.change(mutant)
		// Helm writes labels and annotations of its own, and takes another namespace for another object.
		if reflect.DeepEqual(mutant["metadata"], w.written["metadata"]) {
			w.step(change, mutant)
		}
	}
}

func (w *walk) step(change string, mutant map[string]any) {
	stored, refusal := w.upgrade(mutant)
	model := w.model.Fork()
	answer := w.write(model, mutant)
	w.counts.mutants++
	if refusal != nil {
		judged := rules.Verdict{Findings: answer.Findings, Refused: answer.Refused}
		trial{t: w.t, counts: w.counts}.countRefusal(change, mutant, refusal, judged)
		return
	}
	w.counts.stored++
	about := fmt.Sprintf("%s\ncrdgate: %s\nfrom %s\nto %s",
		change, messages(answer.Findings), encode(w.t, w.written), encode(w.t, mutant))
	require.False(w.t, answer.Refused, "false alarm: %s", about)
	// Of what was written before or now, the two must keep the same.
	modelled := model.Get(answer.ID).Value()
	assert.Equal(w.t, lostKeys(mutant, stored), lostKeys(mutant, modelled), about)
	assert.Equal(w.t, lostKeys(w.written, stored), lostKeys(w.written, modelled), about)
	w.model, w.written = model, mutant
}
