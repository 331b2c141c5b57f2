package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

// knobs are what an edit can turn in a repository with two clusters and a chart, each with its choices.
var knobs = map[string][]string{
	"port":       {"80", "70000", "80000"},
	"staging":    {"", "80", "70000"},
	"production": {"", "80", "70000"},
	"first":      {"80", "70000"},
	// Another mistake than the first's, since a report says one at one place only once.
	"second":      {"", "80", "90000"},
	"kubeVersion": {"1.31", "1.32"},
	"severity":    {"warning", "error"},
}

type knobSettings map[string]string

func (s knobSettings) turn(random *testkit.Random, name string) {
	s[name] = testkit.Pick(random, knobs[name]...)
}

// entries returns the list and the text of each entry of the configuration, by name.
func (s knobSettings) entries() map[string][2]string {
	entries := map[string][2]string{
		"staging":    {"platforms", "{entry: staging}"},
		"production": {"platforms", "{entry: production}"},
	}
	for _, release := range []string{"first", "second"} {
		if s[release] != "" {
			entries[release] = [2]string{"charts", fmt.Sprintf("{path: chart, release: %s, set: [port=%s]}", release, s[release])}
		}
	}
	return entries
}

func (s knobSettings) configuration(names ...string) string {
	lists := map[string][]string{}
	for _, name := range names {
		entry := s.entries()[name]
		lists[entry[0]] = append(lists[entry[0]], entry[1])
	}
	return fmt.Sprintf("kubeVersion: %q\nrules: {invalid-resource: %s}\nplatforms: [%s]\ncharts: [%s]\n",
		s["kubeVersion"], s["severity"], strings.Join(lists["platforms"], ", "), strings.Join(lists["charts"], ", "))
}

func (s knobSettings) files() testkit.Files {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: default}, spec: {ports: [{port: %s}]}}"
	const patch = "patches: [{target: {kind: Service}, patch: '- {op: replace, path: /spec/ports/0/port, value: %s}'}]"
	files := testkit.Files{
		".crdgate.yaml":           s.configuration(slices.Sorted(maps.Keys(s.entries()))...),
		"base/kustomization.yaml": "resources: [service.yaml]",
		"base/service.yaml":       fmt.Sprintf(service, "web", s["port"]),
		"chart/Chart.yaml":        "{apiVersion: v2, name: app, version: 1.0.0}",
		"chart/templates/a.yaml":  fmt.Sprintf(service, "app", "{{ .Values.port }} "),
		// Kubernetes 1.32 has removed this version.
		"chart/templates/b.yaml": "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: PriorityLevelConfiguration, " +
			"metadata: {name: '{{ .Release.Name }}'}, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}",
	}
	for _, cluster := range []string{"staging", "production"} {
		files[cluster+"/kustomization.yaml"] = "resources: [../base]\n"
		if s[cluster] != "" {
			files[cluster+"/kustomization.yaml"] += fmt.Sprintf(patch, s[cluster])
		}
	}
	return files
}

// findingsOf returns the key and the severity of each finding of a check.
func findingsOf(t *testing.T, folder string, arguments ...string) (findings []string) {
	t.Helper()
	command := exec.Command(filepath.Join(programs(t), "crdgate"), append([]string{"check", "-o", "json"}, arguments...)...)
	command.Dir = folder
	output, err := command.Output()
	require.Less(t, command.ProcessState.ExitCode(), 2, "%v: %s", err, output)
	var report struct {
		Findings []struct{ Key, Severity string }
	}
	require.NoError(t, json.Unmarshal(output, &report))
	for _, found := range report.Findings {
		findings = append(findings, found.Key+" "+found.Severity)
	}
	return findings
}

// findingsByEntry checks each entry in a run of its own.
func (s knobSettings) findingsByEntry(t *testing.T, folder string) map[string][]string {
	findings := map[string][]string{}
	for name := range s.entries() {
		testkit.Files{"one.conf": s.configuration(name)}.WriteTo(t, folder)
		findings[name] = findingsOf(t, folder, "--config", "one.conf")
	}
	return findings
}

func TestOnlyNewIsTheFullRunLessThatOfTheBase(t *testing.T) {
	t.Parallel()
	names := slices.Sorted(maps.Keys(knobs))
	added := 0
	testkit.Seeds(t, 20, func(t *testing.T, random *testkit.Random) {
		settings := knobSettings{}
		for _, name := range names {
			settings.turn(random, name)
		}
		folder := settings.files().Write(t)
		testkit.Commit(t, folder)
		testkit.Git(t, folder, "commit", "-q", "--allow-empty", "-m", "start")
		old := settings.findingsByEntry(t, folder)

		for range 3 {
			settings.turn(random, testkit.Pick(random, names...))
		}
		settings.files().WriteTo(t, folder)
		var want []string
		for name, findings := range settings.findingsByEntry(t, folder) {
			want = append(want, slices.DeleteFunc(findings, func(found string) bool { return slices.Contains(old[name], found) })...)
		}
		got := findingsOf(t, folder, "--base", "HEAD~1", "--only-new")
		assert.Equal(t, slices.Compact(slices.Sorted(slices.Values(want))), slices.Compact(slices.Sorted(slices.Values(got))), settings)
		added += len(want)
	})
	assert.Positive(t, added, "no edit has added a finding")
}
