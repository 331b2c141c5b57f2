// Package testkit holds what several packages' tests share. No command imports it.
package testkit

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// root is found at start-up, while the working folder is still that of the package under test.
var root = findRoot()

// findRoot returns the nearest folder above with a go.mod. A build with -trimpath does not know where its source is.
func findRoot() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// Path returns the path of a file in the repository.
func Path(elements ...string) string {
	return filepath.Join(append([]string{root}, elements...)...)
}

// Glob returns the files of the repository that match, and fails if there are none.
func Glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(Path(pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

// Read returns a file's text.
func Read(t require.TestingT, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// Object decodes text that holds one object.
func Object(t require.TestingT, text string) *manifest.Object {
	file, err := manifest.NewFile("test.yaml", []byte(text))
	require.NoError(t, err)
	objects, unreadable := file.Objects()
	require.Empty(t, unreadable)
	require.Len(t, objects, 1)
	return objects[0]
}

var wantComment = regexp.MustCompile(`# want (.*)`)

// AssertWanted compares findings with the comments "# want SEVERITY RULE, ..." in the files at or
// beneath a path. It fails on missing and surplus findings alike, and on one without a hint.
func AssertWanted(t *testing.T, root string, findings []finding.Finding) {
	t.Helper()
	var wanted, got []string
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		for i, line := range strings.Split(Read(t, path), "\n") {
			if match := wantComment.FindStringSubmatch(line); match != nil {
				for want := range strings.SplitSeq(match[1], ", ") {
					wanted = append(wanted, fmt.Sprintf("%s:%d %s", path, i+1, want))
				}
			}
		}
		return nil
	}))
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, f.Rule))
		assert.NotEmpty(t, f.Hint, f.Message)
	}
	assert.ElementsMatch(t, wanted, got, "%+v", findings)
}
