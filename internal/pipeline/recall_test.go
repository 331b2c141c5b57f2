package pipeline_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/cozystack/crdgate/internal/change/compare"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

// sampleTrees returns two revisions of a platform: two cases of one archive, or a sample and the same with a part cut out.
func sampleTrees(t *testing.T, random *testkit.Random) (a, b testkit.Files) {
	paths := append(slices.Repeat(testkit.Glob(t, "testdata/cases/*.txtar"), 5), testkit.Glob(t, "testdata/platforms/*.txtar")...)
	archive := txtar.Parse([]byte(testkit.Read(t, testkit.Pick(random, paths...))))
	a = testkit.Files{}
	for _, file := range archive.Files {
		if name, isNew := strings.CutPrefix(file.Name, "new/"); isNew {
			a[name] = string(file.Data)
		}
	}
	if len(a) == 0 {
		isNoCase := func(line string) bool { return line == "" || line[0] == '#' }
		lines := slices.DeleteFunc(strings.Split(string(archive.Comment), "\n"), isNoCase)
		pick := func() testkit.Files { return filled(archive, parseCase(testkit.Pick(random, lines...)).new) }
		return pick(), pick()
	}
	b = maps.Clone(a)
	name := testkit.Pick(random, slices.Sorted(maps.Keys(a))...)
	separator := testkit.Pick(random, "\n", "---\n")
	parts := strings.Split(a[name], separator)
	cut := random.IntN(len(parts))
	b[name] = strings.Join(slices.Delete(parts, cut, cut+1), separator)
	return a, b
}

// planOf returns the new findings and the changes of the working folder's platform, each as a line.
func planOf(t *testing.T, adjust func(pipeline.Plan) pipeline.Plan) (lines []string) {
	step := pipeline.Platform{Root: ".", Entry: "cluster", Charts: "fetched"}
	old := adjust(pipeline.Plan{Steps: []pipeline.Step{step}})
	plan := old
	plan.Base, plan.Home, plan.OnlyNew, plan.Changes = "HEAD", ".crdgate.yaml", true, compare.NewLog()
	plan.AtBase = func(source.Tree) (pipeline.Plan, error) { return old, nil }
	result, err := pipeline.Run(t.Context(), plan)
	require.NoError(t, err)
	for _, found := range result.Sorted().Findings {
		lines = append(lines, fmt.Sprint(found.Key(), found.Severity, found.File, found.Line))
	}
	changes := plan.Changes.Plan()
	for _, each := range changes.Changes {
		lines = append(lines, each.Unit+each.Effect())
	}
	return slices.Concat(lines, changes.Unseen, []string{fmt.Sprint(result.Old, " old")})
}

func TestRecallingUnitsGivesWhatPlayingThemAllDoes(t *testing.T) {
	withNews := 0
	testkit.Seeds(t, 120, func(t *testing.T, random *testkit.Random) {
		old, updated := sampleTrees(t, random)
		if _, isChart := old["with.yaml"]; isChart {
			return
		}
		if random.IntN(2) == 0 {
			old, updated = updated, old
		}
		t.Chdir(old.Write(t))
		testkit.Commit(t, ".")
		updated.WriteTo(t, ".")
		require.NoError(t, os.WriteFile("unread.yaml", nil, 0o600))
		whole := planOf(t, pipeline.RepeatingAll)
		assert.Equal(t, whole, planOf(t, func(plan pipeline.Plan) pipeline.Plan { return plan }))
		if len(whole) > 1 {
			withNews++
		}
	})
	assert.Greater(t, withNews, 30, "too few of the changes do anything")
}
