// Package e2e tests the built programs as users run them. The scripts are in testdata.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cozystack/crdgate/internal/testkit"
)

func TestGate(t *testing.T)      { runScripts(t, "cli") }
func TestGenerator(t *testing.T) { runScripts(t, "gen") }
func TestProject(t *testing.T)   { runScripts(t, "project") }

func runScripts(t *testing.T, folder string) {
	testscript.Run(t, scriptParams(t, folder))
}

func scriptParams(t *testing.T, folder string) testscript.Params {
	binaries := programs(t)
	return testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		Setup:               func(env *testscript.Env) error { return setup(env, binaries) },
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "module": module, "replace": replace, "checkout": checkout,
		},
	}
}

func setup(env *testscript.Env, binaries string) error {
	env.Setenv("PATH", binaries+string(os.PathListSeparator)+env.Getenv("PATH"))
	env.Setenv("REPO", testkit.Path())
	env.Setenv("CRDS", testkit.Path("testdata", "crds"))
	env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
	env.Setenv("GOPROXY", "off")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+role+"_NAME", "test")
		env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		return err
	}
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		env.Setenv(names[i], value)
	}
	return nil
}

// status N PROGRAM ARG... runs a program that must exit with exactly that status.
func status(ts *testscript.TestScript, _ bool, arguments []string) {
	got := 0
	err := ts.Exec(arguments[1], arguments[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if fmt.Sprint(got) != arguments[0] {
		ts.Fatalf("exit status %d, want %s", got, arguments[0])
	}
}

// module makes the working folder the Go module example.com/project, with this repository's dependencies.
func module(ts *testscript.TestScript, _ bool, _ []string) {
	for _, name := range []string{"go.mod", "go.sum"} {
		text := strings.Replace(ts.ReadFile(testkit.Path(name)), "github.com/cozystack/crdgate", "example.com/project", 1)
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o644))
	}
}

// replace FILE OLD NEW changes the first OLD in a file. \n stands for a line break.
func replace(ts *testscript.TestScript, _ bool, arguments []string) {
	old, replacement := strings.ReplaceAll(arguments[1], `\n`, "\n"), strings.ReplaceAll(arguments[2], `\n`, "\n")
	text := ts.ReadFile(arguments[0])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not contain %q", arguments[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(arguments[0]), []byte(strings.Replace(text, old, replacement, 1)), 0o644))
}

// checkout FOLDER copies the repository's working tree, without what is built or installed.
func checkout(ts *testscript.TestScript, _ bool, arguments []string) {
	entries, err := os.ReadDir(testkit.Path())
	ts.Check(err)
	ts.Check(os.MkdirAll(ts.MkAbs(arguments[0]), 0o755))
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(notSource, name) {
			ts.Check(ts.Exec("cp", "-R", testkit.Path(name), arguments[0]))
		}
	}
}
