// Package process starts the sandbox's children, and keeps those that wait for a job.
// It imports only the standard library, so that a child can start while its parent still does.
package process

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"
	"sync"
)

// nameOf is what a child has in place of the program's name.
func nameOf(worker string) string {
	return "crdgate (" + worker + ")"
}

// IsChild reports whether this process is a child of a worker.
func IsChild(worker string) bool {
	return len(os.Args) == 1 && os.Args[0] == nameOf(worker)
}

// Child is the parent's handle on one process.
type Child struct {
	Stdin  io.Writer
	Stdout *bufio.Reader

	worker  string
	command *exec.Cmd
	stderr  head
	// stop ends the process and waits for it.
	stop func()
	// lastKey is that of its last job.
	lastKey string
}

func startChild(worker string) (*Child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &Child{worker: worker, command: &exec.Cmd{Path: program, Args: []string{nameOf(worker)}}}
	// One core does the job, and the other watches the limits. The heap is small, so it may grow much between collections.
	// Without a PATH, no library finds git or a plugin. Nobody reads a profile of its memory.
	c.command.Env = []string{"GOMAXPROCS=2", "PATH=", "GOGC=400", "GODEBUG=memprofilerate=0"}
	for _, name := range []string{"TZ", "TMPDIR", "GOCOVERDIR"} {
		if value, isSet := os.LookupEnv(name); isSet {
			c.command.Env = append(c.command.Env, name+"="+value)
		}
	}
	c.command.Stderr = &c.stderr
	toChild, inErr := c.command.StdinPipe()
	fromChild, outErr := c.command.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	c.Stdin, c.Stdout = toChild, bufio.NewReader(fromChild)
	c.stop = sync.OnceFunc(func() {
		c.Kill()
		_ = c.command.Wait() // Its state says how it ended.
	})
	return c, c.command.Start()
}

// Kill may be called while another goroutine talks to the child.
func (c *Child) Kill() {
	_ = c.command.Process.Kill() // It may have ended by itself.
}

// head keeps the start of what is written to it.
type head struct {
	text []byte
}

func (h *head) Write(data []byte) (int, error) {
	const kept = 256
	h.text = append(h.text, data[:min(len(data), kept-len(h.text))]...)
	return len(data), nil
}
