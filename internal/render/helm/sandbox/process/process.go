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

// childName is what a child has in place of the program's name.
const childName = "crdgate (render)"

// IsChild reports whether this process is one.
func IsChild() bool {
	return len(os.Args) == 1 && os.Args[0] == childName
}

// Child is the parent's handle on one process.
type Child struct {
	Stdin   io.Writer
	Stdout  *bufio.Reader
	command *exec.Cmd
	stderr  head
}

func start() (*Child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &Child{command: &exec.Cmd{Path: program, Args: []string{childName}}}
	// One core runs the templates, and the other watches the limits.
	c.command.Env = append(os.Environ(), "GOMAXPROCS=2", "GOGC=100")
	c.command.Stderr = &c.stderr
	toChild, inErr := c.command.StdinPipe()
	fromChild, outErr := c.command.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	c.Stdin, c.Stdout = toChild, bufio.NewReader(fromChild)
	return c, c.command.Start()
}

// Kill may be called while another goroutine talks to the child.
func (c *Child) Kill() {
	_ = c.command.Process.Kill() // It may have ended by itself.
}

// Stop ends the child. It returns how it ended, and the start of its standard error.
func (c *Child) Stop() (state *os.ProcessState, lastWords []byte) {
	c.Kill()
	_ = c.command.Wait() // It was killed.
	return c.command.ProcessState, c.stderr.text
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

// idle holds the children that wait for a job.
var idle struct {
	mutex    sync.Mutex
	children []*Child
}

// Take returns a child that is waiting, or starts one.
func Take() (*Child, error) {
	idle.mutex.Lock()
	defer idle.mutex.Unlock()
	last := len(idle.children) - 1
	if last < 0 {
		return start()
	}
	taken := idle.children[last]
	idle.children = idle.children[:last]
	return taken, nil
}

// Put keeps a child for the next job.
func Put(c *Child) {
	idle.mutex.Lock()
	defer idle.mutex.Unlock()
	idle.children = append(idle.children, c)
}

// Warm starts a child if none is waiting, so that it gets ready while the caller does other work.
func Warm() {
	// The first job reports a child that cannot start.
	if c, err := Take(); err == nil {
		Put(c)
	}
}

// Close ends the children that are waiting. They would also end with the program, but after it.
func Close() {
	idle.mutex.Lock()
	defer idle.mutex.Unlock()
	for _, c := range idle.children {
		c.Stop()
	}
	idle.children = nil
}
