//go:build conformance

package conformance

import (
	"flag"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var mutationSeed = flag.Uint64("seed", 1, "chooses the mutations of built-in objects")

// unjudged are the refusals that no object shows on its own, by the server's words for them.
var unjudged = map[string]*regexp.Regexp{
	"another object is absent": regexp.MustCompile(`namespaces ".*" not found|no PriorityClass with name|` +
		`error looking up service account|RuntimeClass ".*" not found`),
	"service network": regexp.MustCompile(`failed to allocate IP|not configured on this cluster|not configured for dual-stack`),
	"namespace label": regexp.MustCompile(`admin access to devices requires`),
	"claim expansion": regexp.MustCompile(`only dynamically provisioned pvc can be resized`),
}

// tally counts how the mutants fared.
type tally struct {
	kinds                        int
	mutants, stored, falseAlarms int
	refusals, caught             int
	// drops are the mutants that were stored without something that they say.
	drops, dropsCaught int
	leftOut            map[string]int
}

func TestMutatedBuiltIns(t *testing.T) {
	files := readSeeds(t)
	require.GreaterOrEqual(t, len(files), 30)
	seen := vocabulary{}
	for _, file := range files {
		for _, seed := range file.objects {
			seen.learn(seed)
		}
	}
	additions := readAdditions(t)
	counts := &tally{leftOut: map[string]int{}}
	for _, file := range files {
		t.Run(file.name, func(t *testing.T) {
			counts.kinds++
			// A namespace and a sequence for each kind, so that one kind runs alone as it does among the rest.
			namespace := "builtin-" + file.name
			_, err := apply(t, "/api/v1/namespaces", parse(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}"), false)
			require.NoError(t, err)
			hash := fnv.New64()
			_, _ = hash.Write([]byte(file.name))
			edit := editor{random: testkit.NewRandom(hash.Sum64() + *mutationSeed), seen: seen, additions: additions}
			for _, seed := range file.objects {
				newTrial(t, seed, namespace, counts).run(edit)
			}
		})
	}
	t.Logf("%s, seed %d: %+v", live.options.Version, *mutationSeed, *counts)
	if counts.kinds < len(files) {
		t.Log("the totals are not checked, because -run chose only some kinds")
		return
	}
	assert.GreaterOrEqual(t, counts.mutants, 1500)
	assert.Greater(t, counts.stored, counts.mutants/5, "too few mutants were stored")
	assert.Greater(t, counts.refusals, counts.mutants/5, "too few mutants were refused")
	assert.Greater(t, counts.stored+counts.refusals, counts.mutants*99/100, "too many mutants were left out")
	assert.GreaterOrEqual(t, 100*counts.caught, 99*counts.refusals, "under 99% of the refusals were caught")
	assert.GreaterOrEqual(t, 100*(counts.caught+counts.dropsCaught), 99*(counts.refusals+counts.drops), "too many drops were missed")
}

// trial puts the mutants of one seed to the server and to crdgate.
type trial struct {
	t          *testing.T
	seed       map[string]any
	collection collection
	kind       apiserver.Kind
	others     []map[string]any
	counts     *tally
}

func newTrial(t *testing.T, seed map[string]any, namespace string, counts *tally) trial {
	kind := builtin.Kind(testkit.Object(t, encode(t, seed)).GVK().GroupKind(), live.options.Version)
	require.NotNil(t, kind)
	where := discoverCollection(t, seed, namespace)
	require.Equal(t, where.namespace != "", kind.Namespaced())
	return trial{t: t, seed: seed, collection: where, kind: kind, others: where.list(t), counts: counts}
}

// run leaves the seed stored until the kind's test ends, so that later seeds can collide with it.
func (r trial) run(edit editor) {
	created := r.judge(r.seed, nil)
	require.False(r.t, finding.HasError(created.Findings), "false alarm on a seed: %s", messages(created.Findings))
	count := 15 + len(pathsIn(r.seed, nil))/2
	for range count {
		mutant := runtime.DeepCopyJSON(r.seed)
		change := edit.change
		if edit.random.OneIn(12) {
			change = edit.rename
		}
		r.compare("create with "+change(mutant), mutant, nil)
	}
	printed := r.collection.store(r.t, r.seed)
	r.t.Cleanup(func() { r.collection.remove(r.t, r.seed) })
	r.compare("update with no change", r.seed, created.Stored)
	for range count {
		mutant := runtime.DeepCopyJSON(r.seed)
		change := edit.change(mutant)
		// An upgrade starts from what crdgate stored, or from what a cluster printed.
		if edit.random.OneIn(2) {
			r.compare("update of crdgate's copy with "+change, mutant, created.Stored)
		} else {
			r.compare("update of the server's copy with "+change, mutant, printed)
		}
	}
}

func (r trial) judge(object, old map[string]any) rules.Verdict {
	others := slices.Values(r.others)
	request := apiserver.Request{Namespace: r.collection.namespace, Stored: old, Manager: fieldManager, Others: others}
	return rules.Resource(testkit.Object(r.t, encode(r.t, object)), r.kind, request, live.options)
}

func (r trial) compare(change string, mutant, old map[string]any) {
	var storedSeed map[string]any
	if old != nil {
		storedSeed = r.seed
	}
	stored, refusal := r.collection.try(r.t, mutant, storedSeed)
	judged := r.judge(mutant, old)
	r.counts.mutants++
	if refusal != nil {
		r.countRefusal(change, mutant, refusal, judged)
		return
	}
	r.counts.stored++
	isFalse := func(f finding.Finding) bool {
		path := manifest.ParseFieldPath(strings.ReplaceAll(f.Path, `"`, ""), mutant)
		sent, _ := path.Get(mutant)
		value, kept := path.Get(stored)
		if f.Rule == "number-overflow" {
			return encode(r.t, map[string]any{"": value}) == encode(r.t, map[string]any{"": sent})
		}
		return f.Severity == finding.Error && (f.Rule != "dropped-key" || kept)
	}
	if judged.Refused || slices.ContainsFunc(judged.Findings, isFalse) {
		r.counts.falseAlarms++
		r.t.Errorf("false alarm: %s\ncrdgate: %s\n%s", change, messages(judged.Findings), encode(r.t, mutant))
	}
	if keys := lostKeys(mutant, stored); len(keys) > 0 {
		r.counts.drops++
		if finding.HasError(judged.Findings) {
			r.counts.dropsCaught++
		} else {
			r.t.Logf("missed drop: %s\nserver loses: %s\n%s", change, keys, encode(r.t, mutant))
		}
	}
}

func (r trial) countRefusal(change string, mutant map[string]any, refusal error, judged rules.Verdict) {
	for reason, words := range unjudged {
		if words.MatchString(refusal.Error()) {
			r.counts.leftOut[reason]++
			return
		}
	}
	r.counts.refusals++
	if judged.Refused && finding.HasError(judged.Findings) {
		r.counts.caught++
		return
	}
	r.t.Logf("missed refusal: %s\nserver: %v\n%s", change, refusal, encode(r.t, mutant))
}

// lostKeys lists the keys that say something and were not stored. A Secret's stringData is stored as its data.
func lostKeys(sent, stored map[string]any) (keys []string) {
	for _, path := range pathsIn(sent, nil) {
		value, _ := path.Get(sent)
		_, kept := path.Get(stored)
		_, parentKept := path.Parent().Get(stored)
		if parentKept && !kept && !isBlank(value) && path[0].Key != "stringData" {
			keys = append(keys, path.String())
		}
	}
	return keys
}

func messages(findings []finding.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, f.Path+": "+f.Message+" ["+f.Rule+"]")
	}
	return lines
}
