package sandbox

import (
	"bytes"
	"fmt"
	"time"

	"github.com/cozystack/crdgate/internal/render/helm/sandbox/process"
)

// renderIn returns an error if the child did not live to answer in time.
func renderIn(child *process.Child, job Job) (*ending, error) {
	deadline := time.AfterFunc(MaxTime, child.Kill)
	end, err := converse(&line{in: child.Stdout, out: child.Stdin}, job)
	if overdue := !deadline.Stop(); overdue {
		child.Stop()
		return nil, errTime
	}
	if err != nil {
		return nil, explainDeath(child, err)
	}
	return end, nil
}

func converse(child *line, job Job) (*ending, error) {
	if err := send(child, orderOf(job)); err != nil {
		return nil, err
	}
	for {
		said, err := receive[report](child)
		switch {
		case err != nil:
			return nil, err
		case said.Ending != nil:
			return said.Ending, nil
		}
		if err := send(child, answerTo(said, job)); err != nil {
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

// explainDeath never quotes what the child printed, since a stack trace shows nothing that a user could act on.
func explainDeath(child *process.Child, err error) error {
	state, lastWords := child.Stop()
	switch {
	case bytes.Contains(lastWords, []byte("stack overflow")), bytes.Contains(lastWords, []byte("stack exceeds")):
		return errDepth
	case bytes.Contains(lastWords, []byte(errOutput.Error())):
		return errOutput
	case bytes.Contains(lastWords, []byte("memory")):
		return errMemory
	}
	return fmt.Errorf("the process that rendered it ended early (%s): %w", state, err)
}
