package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

// startBusy starts a check of a chart that never ends, and returns it with its child once that renders.
func startBusy(t *testing.T, temporary string) (command *exec.Cmd, output *strings.Builder, child *os.Process) {
	t.Helper()
	files := testkit.Chart("")
	files[".crdgate.yaml"] = "charts: [{path: .}]"
	folder := files.Write(t)
	testkit.Commit(t, folder)
	testkit.Chart("{{ range 9000000000000 }}{{ end }}").WriteTo(t, folder)

	output = &strings.Builder{}
	command = exec.Command(filepath.Join(programs(t), "crdgate"), "check", "--base", "main")
	command.Dir = folder
	command.Env = append(os.Environ(), "TMPDIR="+temporary)
	command.Stdout, command.Stderr = output, output
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })

	var pid int
	require.Eventually(t, func() bool {
		pid = busyChildOf(command.Process.Pid)
		return pid != 0
	}, time.Minute, 20*time.Millisecond)
	child, err := os.FindProcess(pid)
	require.NoError(t, err)
	return command, output, child
}

// statusOf returns the fields of /proc/PID/stat that follow the name, or none if the process is gone.
func statusOf(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
}

func busyChildOf(parent int) int {
	const parentField, ticksField, busyTicks = 1, 11, 50
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if status := statusOf(pid); len(status) > ticksField && status[parentField] == strconv.Itoa(parent) {
			if ticks, _ := strconv.Atoi(status[ticksField]); ticks > busyTicks {
				return pid
			}
		}
	}
	return 0
}

func TestACancelledJobLeavesNothingBehind(t *testing.T) {
	temporary := t.TempDir()
	command, output, child := startBusy(t, temporary)
	during, _ := os.ReadDir(temporary)
	require.NotEmpty(t, during, "the base revision has been unpacked")

	require.NoError(t, command.Process.Signal(syscall.SIGTERM))
	require.Error(t, command.Wait())
	assert.Equal(t, 2, command.ProcessState.ExitCode(), output.String())
	assert.Empty(t, statusOf(child.Pid))
	after, _ := os.ReadDir(temporary)
	assert.Empty(t, after)
}

func TestAKilledChildIsNoVerdict(t *testing.T) {
	command, output, child := startBusy(t, t.TempDir())
	require.NoError(t, child.Kill())
	require.Error(t, command.Wait())
	assert.Equal(t, 2, command.ProcessState.ExitCode())
	assert.Regexp(t, `^crdgate: a process that renders ended early \(signal: killed\)[^\n]*\n$`, output.String())
}

func TestTheHeadStartComesBeforeTheLibraries(t *testing.T) {
	t.Setenv("GODEBUG", "inittrace=1")
	before, _, found := strings.Cut(run(t, "crdgate", "version"), "/cli/headstart ")
	require.True(t, found)
	assert.NotContains(t, before, "k8s.io/api/")
	assert.NotContains(t, before, "helm.sh/helm/v4/pkg/engine")
}
