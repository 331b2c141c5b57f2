package e2e

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

// notSource names what is built or installed in the repository's root.
var notSource = []string{".git", ".tools", "bin", "dist"}

// buildFolder is empty until a test asks for programs.
var buildFolder string

func TestMain(m *testing.M) {
	var err error
	if buildFolder, err = os.MkdirTemp("", "crdgate-e2e"); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if err := os.RemoveAll(buildFolder); err != nil {
		log.Print(err)
	}
	os.Exit(status)
}

// programs returns a folder with both programs, and the stock controller-gen to compare with.
func programs(t *testing.T) string {
	t.Helper()
	dependOnSource(t)
	require.NoError(t, buildPrograms())
	return buildFolder
}

var buildPrograms = sync.OnceValue(func() error {
	build := exec.Command("go", "build", "-o", buildFolder, "./cmd/...", "sigs.k8s.io/controller-tools/cmd/controller-gen")
	build.Dir = testkit.Path()
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

// dependOnSource makes any change in the repository void a cached pass. Go's test cache does not see what a subprocess
// reads, but it does note the size and time of each entry in a folder that a test lists. It notes nothing in TestMain.
func dependOnSource(t *testing.T) {
	t.Helper()
	require.NoError(t, listSource())
}

var listSource = sync.OnceValue(func() error {
	root := testkit.Path()
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && filepath.Dir(path) == root && slices.Contains(notSource, entry.Name()) {
			return filepath.SkipDir
		}
		return err
	})
})

// run returns all that a program prints in the repository's root, whether it passes or not.
func run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(filepath.Join(programs(t), program), arguments...)
	command.Dir = testkit.Path()
	output, err := command.CombinedOutput()
	if err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	return string(output)
}
