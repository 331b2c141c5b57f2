package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// child is the parent's handle on one process.
type child struct {
	command *exec.Cmd
	line    *line
	stderr  head
	// overdue is set if the parent had to end it.
	overdue bool
}

func startChild() (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{command: &exec.Cmd{Path: program, Args: []string{childName}}}
	// One core runs the templates, and the other watches the limits.
	c.command.Env = append(os.Environ(), "GOMAXPROCS=2", "GOGC=100")
	c.command.Stderr = &c.stderr
	toChild, inErr := c.command.StdinPipe()
	fromChild, outErr := c.command.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	c.line = newLine(fromChild, toChild)
	return c, c.command.Start()
}

// render returns an error if the child did not live to answer.
func (c *child) render(job Job) (*ending, error) {
	deadline := time.AfterFunc(MaxTime, func() { _ = c.command.Process.Kill() }) // It may have ended by itself.
	defer func() { c.overdue = !deadline.Stop() }()
	if err := send(c.line, orderOf(job)); err != nil {
		return nil, err
	}
	for {
		said, err := receive[report](c.line)
		switch {
		case err != nil:
			return nil, err
		case said.Ending != nil:
			return said.Ending, nil
		}
		if err := send(c.line, answerTo(said, job)); err != nil {
			return nil, err
		}
	}
}

func answerTo(question report, job Job) answer {
	if question.APITest != nil {
		return answer{Has: job.Has != nil && job.Has(*question.APITest)}
	}
	found, err := job.Lookup(*question.Lookup)
	if err != nil {
		return answer{Error: err.Error()}
	}
	return answer{Found: found}
}

func (c *child) stop() {
	_ = c.command.Process.Kill() // It may have ended by itself.
	_ = c.command.Wait()         // It was killed.
}

// explainDeath never quotes what the child printed, since a stack trace shows nothing that a user could act on.
func (c *child) explainDeath(err error) error {
	c.stop()
	switch lastWords := c.stderr.text; {
	case c.overdue:
		return errTime
	case bytes.Contains(lastWords, []byte("stack overflow")), bytes.Contains(lastWords, []byte("stack exceeds")):
		return errDepth
	case bytes.Contains(lastWords, []byte(errOutput.Error())):
		return errOutput
	case bytes.Contains(lastWords, []byte("memory")):
		return errMemory
	}
	return fmt.Errorf("the process that rendered it ended early (%s): %w", c.command.ProcessState, err)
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
