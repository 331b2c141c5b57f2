//go:build conformance

package conformance

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/testkit"
)

// release is one release in a namespace of the same name.
type release struct {
	t    *testing.T
	name string
	// isHelm3 takes that program, which applies client-side.
	isHelm3 bool
}

func newRelease(t *testing.T, name string) release {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	namespace := map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}
	_, err := apply(t, "/api/v1/namespaces", namespace, false)
	require.NoError(t, err)
	return release{t: t, name: name}
}

func (r release) helm(arguments ...string) (string, error) {
	program := "helm"
	if r.isHelm3 {
		program = "helm3"
	}
	command := exec.Command(filepath.Join(live.assets, program), append(arguments, "--namespace", r.name)...)
	home := r.t.TempDir()
	command.Env = []string{"KUBECONFIG=" + live.path("kubeconfig"), "HOME=" + home, "PATH=" + os.Getenv("PATH")}
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return string(output), nil
}

func (r release) check(path, upgradeFrom string) finding.Result {
	step := pipeline.Charts{Paths: []string{path}, Release: r.name, Namespace: r.name, UpgradeFrom: upgradeFrom}
	if r.isHelm3 {
		step.Method = profile.ClientSide
	}
	result, err := pipeline.Run(r.t.Context(), pipeline.Plan{Options: live.options, Steps: []pipeline.Step{step}})
	require.NoError(r.t, err)
	require.Empty(r.t, result.Failures)
	return result
}

// unknownKind matches Helm's failures for a kind or a group that the server does not serve.
const unknownKind = "no matches for kind|could not find the requested resource"

// helmSays has, for each rule that stops Helm, what Helm then prints.
var helmSays = map[string]string{
	"apply-order": `is forbidden|not found|already exists`,
	"chart-render": `execution error|error calling|nil pointer|wrong type for value|` +
		`resources are empty|cannot both be set|failed to install CRD`,
	"crd-ordering":       unknownKind,
	"crd-ownership":      `cannot be imported into the current release`,
	"immutable-field":    `immutable|cannot change|Forbidden: |may not change`,
	"invalid-resource":   `is invalid: `,
	"invalid-schema":     `CustomResourceDefinition.* is invalid: `,
	"list-item":          `duplicate entries for key`,
	"ownership":          `cannot be imported into the current release`,
	"release-too-large":  `Too long: `,
	"rendered-twice":     `already exists`,
	"syntax":             `error parsing|YAML parse error|error converting YAML`,
	"undeclared-key":     `field not declared in schema`,
	"unknown-api":        unknownKind,
	"update-refused":     `CustomResourceDefinition.* is invalid: `,
	"version-not-served": unknownKind,
}

// agree requires that Helm does what crdgate's result foretells, and for the same reason. Only a race may go either way.
func (r release) agree(result finding.Result, helmErr error) {
	isRace := func(f finding.Finding) bool {
		return f.Rule == "crd-ordering" && (strings.Contains(f.File, "/crds/") || f.Severity == finding.Warning)
	}
	var reasons []string
	for _, f := range finding.WithoutExplained(result.Findings) {
		// Helm reports success when it deletes or overwrites data, and when it applies a CRD that breaks its users.
		isSilent := slices.Contains([]string{"crd-deleted", "data-deleted", "dropped-key", "pod-refused"}, f.Rule) || f.Example != "" ||
			f.Rule == "rendered-twice" && !r.isHelm3
		if f.Severity == finding.Error && !isSilent && !isRace(f) {
			require.Contains(r.t, helmSays, f.Rule, "what does Helm say of it? %v", helmErr)
			reasons = append(reasons, helmSays[f.Rule])
		}
	}
	isPrerequisite := func(note finding.Note) bool { return note.Kind == finding.Prerequisite }
	lacksCRD := func(f finding.Finding) bool { return strings.Contains(f.Message, "fails unless the cluster has it") }
	outcome := fmt.Sprint(helmErr)
	switch {
	case len(reasons) > 0:
		// Helm stops at the first.
		assert.Regexp(r.t, strings.Join(reasons, "|"), outcome, "crdgate: %+v", result)
	case slices.ContainsFunc(result.Findings, lacksCRD) || slices.ContainsFunc(result.Notes, isPrerequisite):
		assert.Regexp(r.t, unknownKind+"|not found", outcome, "crdgate: %+v", result)
	case slices.ContainsFunc(result.Findings, isRace):
		assert.Regexp(r.t, "^<nil>$|"+unknownKind, outcome)
	default:
		assert.NoError(r.t, helmErr, "crdgate: %+v", result)
	}
}

// install tries twice where Helm may have outrun discovery, which lists the CRDs of crds/ a moment after they are established.
func (r release) install(path string) error {
	_, err := r.helm("install", r.name, path)
	if err != nil && strings.Contains(err.Error(), "unable to retrieve resource list") {
		time.Sleep(2 * time.Second)
		_, err = r.helm("install", r.name, path)
	}
	return err
}

// upgrade tries twice where Helm may have outrun the server, which takes up a CRD's new schema a moment after it stores it.
// A field that the new schema lacks too is refused both times.
func (r release) upgrade(path string) error {
	_, err := r.helm("upgrade", r.name, path)
	if err != nil && strings.Contains(err.Error(), helmSays["undeclared-key"]) {
		time.Sleep(2 * time.Second)
		_, err = r.helm("upgrade", r.name, path)
	}
	return err
}

func TestHelmInstall(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/charts/*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := newRelease(t, filepath.Base(path))
			result := r.check(path, "")
			err := r.install(path)
			r.agree(result, err)
			if err != nil {
				return
			}
			installed, err := r.helm("get", "manifest", r.name)
			require.NoError(t, err)
			for _, f := range result.Findings {
				if f.Rule == "skipped-on-install" {
					assert.NotContains(t, installed, "/templates/"+filepath.Base(f.File), "%s was installed", f.Object)
				}
			}
		})
	}
}

func TestHelmUpgrade(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/upgrades/*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r := newRelease(t, filepath.Base(path))
			crd := "widgets." + r.name + ".example.com"
			_, err := r.helm("install", r.name, path+"/old")
			require.NoError(t, err)
			require.Equal(t, "True", condition(t, crd, "Established"))

			result := r.check(path+"/new", path+"/old")
			r.agree(result, r.upgrade(path+"/new"))
			stored, err := get(crdsPath, crd)
			deleted := err != nil || text(stored, "metadata", "deletionTimestamp") != ""
			assert.Equal(t, deleted, slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == "crd-deleted" }))
		})
	}
}

func TestHelmReleases(t *testing.T) {
	for _, sample := range testkit.SampleReleases(t, t.TempDir()) {
		t.Run(sample.Name, func(t *testing.T) { newRelease(t, sample.Name).try(sample) })
	}
}

func (r release) try(sample testkit.SampleRelease) {
	if sample.Old != "" {
		_, err := r.helm("install", r.name, sample.Old)
		require.NoError(r.t, err)
	}
	result := r.check(sample.New, sample.Old)
	_, err := r.helm("upgrade", "--install", r.name, sample.New)
	r.agree(result, err)
	// With no controllers, a deleted claim or Namespace stays for ever, marked.
	claim, _ := get("/api/v1/namespaces/"+r.name+"/persistentvolumeclaims", "data")
	namespace, _ := get("/api/v1/namespaces", r.name+"-extra")
	deleted := text(claim, "metadata", "deletionTimestamp")+text(namespace, "metadata", "deletionTimestamp") != ""
	isDeletion := func(f finding.Finding) bool { return f.Rule == "data-deleted" }
	assert.Equal(r.t, deleted, slices.ContainsFunc(result.Findings, isDeletion))
}

func TestHelmReleaseSize(t *testing.T) {
	for i, test := range testkit.BulkyCharts {
		r, path := newRelease(t, fmt.Sprint("bulky-", i)), test.Write(t)
		_, err := r.helm("install", r.name, path)
		r.agree(r.check(path, ""), err)
	}
}
