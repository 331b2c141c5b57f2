package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

// Files maps paths, with slashes, to their text.
type Files map[string]string

// Write puts the files into a new folder, and returns it.
func (f Files) Write(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	f.WriteTo(t, folder)
	return folder
}

// WriteTo puts the files into a folder, over any that are there.
func (f Files) WriteTo(t *testing.T, folder string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(folder, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Chart returns the files of a chart named app, with one template.
func Chart(template string) Files {
	return Files{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "templates/a.yaml": template}
}

// Commit makes a folder a git repository, if it is none, and commits all that it holds to the branch main.
func Commit(t *testing.T, folder string) {
	t.Helper()
	for _, arguments := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "-m", "test"}} {
		Git(t, folder, arguments...)
	}
}

// Git runs git in a folder, and returns its output.
func Git(t *testing.T, folder string, arguments ...string) string {
	t.Helper()
	identity := []string{"-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	output, err := exec.Command("git", append(identity, arguments...)...).CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

// SampleRelease is a chart to install or, if Old is set, to upgrade to.
type SampleRelease struct {
	Name, Old, New string
}

// SampleReleases unpacks testdata/releases. Each archive holds the files of the charts new and, perhaps, old.
func SampleReleases(t *testing.T, folder string) (samples []SampleRelease) {
	t.Helper()
	for _, path := range Glob(t, "testdata/releases/*.txtar") {
		sample := SampleRelease{Name: strings.TrimSuffix(filepath.Base(path), ".txtar")}
		sample.New = filepath.Join(folder, sample.Name, "new")
		files := Files{}
		for _, file := range txtar.Parse([]byte(Read(t, path))).Files {
			chart, _, _ := strings.Cut(file.Name, "/")
			files[file.Name] = string(file.Data)
			files[chart+"/Chart.yaml"] = Chart("")["Chart.yaml"]
			if chart == "old" {
				sample.Old = filepath.Join(folder, sample.Name, "old")
			}
		}
		files.WriteTo(t, filepath.Join(folder, sample.Name))
		samples = append(samples, sample)
	}
	return samples
}
