package testkit

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/cozystack/crdgate/internal/finding"
)

var goWant = regexp.MustCompile(`// want ([a-z-]+): (.*)`)

// AssertWantedInGo compares findings with the comments "// want RULE: TEXT" in the Go files of a folder. Each is about
// the next line, since a marker's own line can hold nothing else. TEXT is part of the finding's message or hint.
func AssertWantedInGo(t *testing.T, folder string, findings []finding.Finding) {
	t.Helper()
	findings = slices.Clone(findings)
	files, err := filepath.Glob(filepath.Join(folder, "*.go"))
	require.NoError(t, err)
	for _, file := range files {
		for i, line := range strings.Split(Read(t, file), "\n") {
			match := goWant.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			index := slices.IndexFunc(findings, func(f finding.Finding) bool {
				isThere := filepath.Base(f.GoFile) == filepath.Base(file) && f.GoLine == i+2
				return isThere && f.Rule == match[1] && strings.Contains(f.Message+"\n"+f.Hint, match[2])
			})
			if assert.GreaterOrEqual(t, index, 0, "%s:%d lacks its finding: %s", file, i+2, match[0]) {
				findings = slices.Delete(findings, index, index+1)
			}
		}
	}
	for _, f := range findings {
		t.Errorf("%s:%d has a surplus finding: %s [%s]; %s", f.GoFile, f.GoLine, f.Message, f.Rule, f.Hint)
	}
}

// GenerateCRDs runs controller-tools' own generator on a package, and returns the folder that it wrote to.
func GenerateCRDs(t *testing.T, pattern string) string {
	t.Helper()
	var stock genall.Generator = crd.Generator{OmitToolVersion: new(true)}
	run, err := genall.Generators{&stock}.ForRoots(pattern)
	require.NoError(t, err)
	folder := t.TempDir()
	run.OutputRules.Default = genall.OutputToDirectory(folder)
	require.False(t, run.Run(), "controller-gen fails on %s", pattern)
	return folder
}
