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
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	offline "github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/internal/workload"
)

// admissionTrial gives the server and crdgate the same namespaces, each with settings of its own.
type admissionTrial struct {
	t       *testing.T
	random  *testkit.Random
	choices map[string]any
	model   *offline.Cluster
	counts  tally
}

func newAdmissionTrial(t *testing.T) *admissionTrial {
	a := &admissionTrial{t: t, random: testkit.NewRandom(*mutationSeed), model: offline.New(live.options)}
	a.choices = parse(t, testkit.Read(t, testkit.Path("testdata", "admission.yaml")))
	hasPolicy := false
	for _, each := range a.choices["policies"].([]any) {
		object := each.(map[string]any)
		if catalog.IsServed(testkit.Object(t, encode(t, object)).GVK(), live.options.Version) {
			hasPolicy = hasPolicy || object["kind"] == "ValidatingAdmissionPolicy"
			require.NoError(t, a.applyToBoth(object, "default"))
			// The parameters stay. Once no policy uses their kind, the server stops watching it for good, and would miss new ones.
			if object["kind"] != "ConfigMap" {
				where := discoverCollection(t, object, "default")
				t.Cleanup(func() { where.remove(t, object) })
			}
		}
	}
	if hasPolicy {
		a.awaitPolicies()
	}
	return a
}

// awaitPolicies waits until the server refuses a Pod that crdgate refuses only once it has all of them.
func (a *admissionTrial) awaitPolicies() {
	name := fmt.Sprint("policed-", len(a.t.Name()))
	require.NoError(a.t, a.applyToBoth(a.object("Namespace", "metadata: {name: %s, labels: {policed: 'yes'}}", name), ""))
	for _, spec := range []string{"{name: a, image: other}", "{name: a, image: example.com/a, ports: [{containerPort: 1}]}"} {
		pod := a.object("Pod", "metadata: {name: probe}, spec: {containers: [%s]}", spec)
		isRefused := finding.HasError(a.write(pod, name, true).Findings)
		eventually(a.t, "the policies are loaded", func() bool {
			_, err := apply(a.t, discoverCollection(a.t, pod, name).path, pod, true)
			return err == nil && !isRefused || err != nil && isRefused && deniedByValidation.MatchString(err.Error())
		})
	}
}

var deniedByValidation = regexp.MustCompile(`denied request: failed expression`)

func (a *admissionTrial) object(kind, format string, arguments ...any) map[string]any {
	return parse(a.t, fmt.Sprintf("{apiVersion: v1, kind: "+kind+", "+format+"}", arguments...))
}

func (a *admissionTrial) draw(name string) any {
	return runtime.DeepCopyJSONValue(testkit.Pick(a.random, a.choices[name].([]any)...))
}

func (a *admissionTrial) drawText(name string) string {
	return encode(a.t, a.draw(name))
}

func (a *admissionTrial) write(object map[string]any, namespace string, isDryRun bool) offline.Answer {
	origin := offline.Origin{Unit: offline.UnitID{Name: "test"}}
	sent := testkit.Object(a.t, encode(a.t, object))
	return a.model.Write(offline.Write{Object: sent, Namespace: namespace, Origin: origin, Manager: fieldManager, DryRun: isDryRun})
}

func (a *admissionTrial) applyToBoth(object map[string]any, namespace string) error {
	a.write(object, namespace, false)
	_, err := apply(a.t, discoverCollection(a.t, object, namespace).path, object, false)
	return err
}

func (a *admissionTrial) addNamespace(name string) {
	labels := a.draw("labels").(map[string]any)
	labels["policed"] = a.draw("policed")
	require.NoError(a.t, a.applyToBoth(a.object("Namespace", "metadata: {name: %s, labels: %s}", name, encode(a.t, labels)), ""))
	limits := a.object("LimitRange", "metadata: {name: limits}, spec: {limits: %s}", a.drawText("limits"))
	require.NoError(a.t, a.applyToBoth(limits, name))
}

func (a *admissionTrial) podSpec() map[string]any {
	container := map[string]any{"name": "app", "image": "example.com/app", "resources": a.draw("resources")}
	maps.Copy(container, a.draw("container").(map[string]any))
	spec := a.draw("pod").(map[string]any)
	spec["containers"] = []any{container}
	if a.random.OneIn(4) {
		editor{random: a.random}.change(spec)
	}
	return spec
}

func (a *admissionTrial) compare(object map[string]any, refusal string, findings []finding.Finding) {
	a.counts.mutants++
	switch isCaught := finding.HasError(findings); {
	case refusal == "":
		a.counts.stored++
		assert.False(a.t, isCaught, "false alarm: %s\n%s", messages(findings), encode(a.t, object))
	case isCaught:
		a.counts.refusals++
		a.counts.caught++
	default:
		a.counts.refusals++
		a.t.Logf("missed refusal: %s\n%s", refusal, encode(a.t, object))
	}
}

func (a *admissionTrial) conclude() {
	a.t.Logf("%s, seed %d: %+v", live.options.Version, *mutationSeed, a.counts)
	assert.Greater(a.t, a.counts.stored, a.counts.mutants/8, "too few mutants were stored")
	assert.Greater(a.t, a.counts.refusals, a.counts.mutants/5, "too few mutants were refused")
	assert.GreaterOrEqual(a.t, 100*a.counts.caught, 99*a.counts.refusals, "under 99% of the refusals were caught")
}

func TestAdmissionOfPods(t *testing.T) {
	a := newAdmissionTrial(t)
	const namespaces, podsInEach = 40, 15
	for i := range namespaces {
		a.addNamespace(fmt.Sprint("pods-", i))
	}
	for i := range namespaces * podsInEach {
		namespace := fmt.Sprint("pods-", i%namespaces)
		pod := a.object("Pod", "metadata: {name: app}, spec: %s", encode(t, a.podSpec()))
		refusal := ""
		if _, err := apply(t, "/api/v1/namespaces/"+namespace+"/pods", pod, true); err != nil {
			refusal = err.Error()
		}
		a.compare(pod, refusal, a.write(pod, namespace, true).Findings)
	}
	a.conclude()
}

// sentWorkload is one in a namespace of its own, with crdgate's findings.
type sentWorkload struct {
	namespace, refusal string
	object             map[string]any
	pods               int
	findings           []finding.Finding
}

func TestAdmissionOfWhatControllersMake(t *testing.T) {
	if live.options.Version.String() != "1.34" {
		t.Skip("the controllers are run for one release: 1.34")
	}
	a := newAdmissionTrial(t)
	live.runControllers(t, "deployment,replicaset,statefulset,job,resourcequota")
	sent := make([]sentWorkload, 240)
	for i := range sent {
		sent[i].namespace = fmt.Sprint("made-", i)
		a.addNamespace(sent[i].namespace)
		quota := a.object("ResourceQuota", "metadata: {name: quota}, spec: %s", a.drawText("quotas"))
		require.NoError(t, a.applyToBoth(quota, sent[i].namespace))
	}
	for i := range sent {
		a.send(&sent[i])
	}
	for _, each := range sent {
		if each.refusal == "" {
			eventually(t, each.namespace+" has its Pods or a refusal", func() bool { return each.isSettled(t) })
		}
		a.compare(each.object, each.refusal, each.findings)
	}
	a.conclude()
}

func (a *admissionTrial) send(w *sentWorkload) {
	eventually(a.t, "the quota has been counted", func() bool {
		quota, _ := get("/api/v1/namespaces", w.namespace, "resourcequotas/quota")
		hard, _ := manifest.Keys("spec", "hard").Get(quota)
		used, _ := manifest.Keys("status", "used").Get(quota)
		return len(pathsIn(hard, nil)) == len(pathsIn(used, nil))
	})
	w.pods = 1 + a.random.IntN(3)
	spec := a.podSpec()
	const replicated = "replicas: %d, selector: {matchLabels: {app: a}}, "
	head := testkit.Pick(a.random,
		fmt.Sprintf("apps/v1, kind: Deployment, spec: {"+replicated, w.pods),
		fmt.Sprintf("apps/v1, kind: StatefulSet, spec: {"+replicated+"podManagementPolicy: Parallel, volumeClaimTemplates: "+
			"[{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %dGi}}}}], ",
			w.pods, 1+a.random.IntN(2)),
		"batch/v1, kind: Job, spec: {")
	if strings.Contains(head, "Job") {
		spec["restartPolicy"], w.pods = "Never", 1
	}
	const format = "{metadata: {name: app}, apiVersion: %s template: {metadata: {labels: {app: a}}, spec: %s}}}"
	w.object = parse(a.t, fmt.Sprintf(format, head, encode(a.t, spec)))
	if _, err := apply(a.t, discoverCollection(a.t, w.object, w.namespace).path, w.object, false); err != nil {
		w.refusal = err.Error()
	}
	answer := a.write(w.object, w.namespace, false)
	w.findings = slices.Concat(answer.Findings, workload.Check(a.model, nil, []*offline.Object{answer.Object}).Findings)
}

var lastingRefusal = regexp.MustCompile(`is forbidden|is invalid`)

// isSettled notes the controller's failure, if it has one.
func (w *sentWorkload) isSettled(t *testing.T) bool {
	list := func(resource string) []manifest.Spot {
		all, err := get("/api/v1/namespaces", w.namespace, resource)
		assert.NoError(t, err)
		return manifest.Spot{Object: &manifest.Object{Value: all}}.Key("items").Items()
	}
	if len(list("pods")) >= w.pods {
		return true
	}
	events := list("events")
	isRefusal := func(event manifest.Spot) bool { return lastingRefusal.MatchString(event.Key("message").Text()) }
	index := slices.IndexFunc(events, isRefusal)
	if index >= 0 {
		w.refusal = events[index].Key("message").Text()
	}
	return index >= 0
}
