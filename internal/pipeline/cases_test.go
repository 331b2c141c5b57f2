package pipeline_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/testkit"
)

// sampleCase is a line of an archive in testdata/cases, as its README says.
type sampleCase struct {
	// want are the rules of the findings, and says a piece of the report.
	want, says string
	// version is as --flux-version.
	version  string
	old, new map[string]string
}

func parseCase(line string) sampleCase {
	c := sampleCase{old: map[string]string{}, new: map[string]string{}}
	parts := strings.Split(line, " | ")
	c.want = strings.TrimPrefix(parts[0], "none")
	for _, part := range parts[1:] {
		switch name, value, _ := strings.Cut(part, "="); {
		case name == "says":
			c.says = value
		case name == "flux":
			c.version = value
		case strings.HasPrefix(name, "old."):
			c.old[strings.TrimPrefix(name, "old.")] = value
		default:
			c.new[name] = value
		}
	}
	return c
}

// filled returns an archive's files with a value for each <NAME> or <NAME:DEFAULT>.
func filled(archive *txtar.Archive, values map[string]string) testkit.Files {
	files := testkit.Files{}
	for _, file := range archive.Files {
		files[file.Name] = slot.ReplaceAllStringFunc(string(file.Data), func(written string) string {
			match := slot.FindStringSubmatch(written)
			if value, isGiven := values[match[1]]; isGiven {
				return value
			}
			return match[2]
		})
	}
	return files
}

var slot = regexp.MustCompile(`<(\w+):?([^>]*)>`)

func TestCases(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/cases/*.txtar") {
		archive := txtar.Parse([]byte(testkit.Read(t, path)))
		for line := range strings.Lines(string(archive.Comment)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				t.Run(filepath.Base(path), func(t *testing.T) { parseCase(line).check(t, archive, line) })
			}
		}
	}
}

func (c sampleCase) check(t *testing.T, archive *txtar.Archive, line string) {
	files := filled(archive, c.new)
	root, oldRoot := files.Write(t), ""
	if len(c.old) > 0 {
		old := maps.Clone(c.new)
		maps.Copy(old, c.old)
		oldRoot = filled(archive, old).Write(t)
	}
	version, err := profile.ParseFlux(c.version)
	require.NoError(t, err)
	plan := pipeline.Plan{FluxVersion: version}
	plan.Steps = []pipeline.Step{pipeline.Platform{Root: root, Entry: root + "/cluster", UpgradeFrom: oldRoot, Charts: t.TempDir()}}
	if _, isChart := files["with.yaml"]; isChart {
		step := pipeline.Charts{Paths: []string{root + "/chart"}, Release: "shop", Namespace: "team"}
		if oldRoot != "" {
			step.UpgradeFrom = oldRoot + "/chart"
		}
		plan.Steps, plan.With = []pipeline.Step{step}, []string{root + "/with.yaml"}
	}
	result := run(t, plan)
	var rules []string
	for _, found := range result.Findings {
		rules = append(rules, found.Rule)
	}
	var report strings.Builder
	describe(t, &report, line, result)
	assert.Equal(t, c.want, strings.Join(slices.Compact(slices.Sorted(slices.Values(rules))), " "), report.String())
	assert.Contains(t, strings.TrimPrefix(report.String(), line)+fmt.Sprint(result.Flux, result.Argo), c.says)
}
