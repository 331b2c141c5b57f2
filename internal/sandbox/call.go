package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cozystack/crdgate/internal/sandbox/process"
)

// session is what the jobs of one run share.
type session struct {
	abort context.CancelCauseFunc
	// stopped has the error of each key that was past a limit.
	stopped sync.Map
}

type sessionKey struct{}

// Open returns the context for the jobs of one run. It ends if a child cannot start or is killed, with that as its cause.
// So whatever a caller makes of a job's error, the run gives no verdict.
func Open(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, abort := context.WithCancelCause(ctx)
	return context.WithValue(ctx, sessionKey{}, &session{abort: abort}), func() { abort(nil) }
}

// call runs a job in a child of a worker, and returns its encoded result.
func call(ctx context.Context, worker, job, key string, body []byte, answers []Answer) ([]byte, error) {
	s, isOpen := ctx.Value(sessionKey{}).(*session)
	if !isOpen {
		s = &session{abort: func(error) {}}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err, wasStopped := s.stopped.Load(key); wasStopped {
		return nil, err.(*LimitError)
	}
	limits := LimitsOf(ctx)
	spent, isShared := ctx.Value(spentKey{}).(*time.Duration)
	if isShared {
		limits.Time -= *spent
	}
	end, err := runInChild(ctx, worker, key, message{Name: job, Limits: limits, body: body}, answers)
	switch stopped, isLimit := errors.AsType[*LimitError](err); {
	case isLimit && key != "" && !isShared:
		s.stopped.Store(key, stopped)
	case err != nil && !isLimit:
		s.abort(err)
	case err == nil && isShared:
		*spent += end.Spent
	}
	if err != nil {
		return nil, err
	}
	return end.body, end.err()
}

// runInChild returns an error if the child did not live to give its result.
func runInChild(ctx context.Context, worker, key string, request message, answers []Answer) (message, error) {
	c, err := process.Take(worker, key)
	if err != nil {
		return message{}, fmt.Errorf("cannot start a process to render in: %w", err)
	}
	stopWatching := context.AfterFunc(ctx, c.Kill)
	result, err := conn{in: c.Stdout, out: c.Stdin}.converse(request, answers)
	if isAlive := stopWatching(); isAlive && err == nil {
		process.Put(c)
		return result, nil
	}
	state, lastWords := process.Stop(c)
	if ctx.Err() != nil {
		return message{}, context.Cause(ctx)
	}
	if limit, isPast := passedLimit(lastWords); isPast {
		return message{}, Past(ctx, limit)
	}
	// What the child printed is left out, since a stack trace shows nothing that a user could act on.
	return message{}, fmt.Errorf("a process that renders ended early (%s); is the machine short of memory?", state)
}

// converse sends a request, and answers questions until the result comes.
func (c conn) converse(request message, answers []Answer) (message, error) {
	for next := request; ; {
		if err := c.send(next); err != nil {
			return message{}, err
		}
		said, err := c.receive()
		if err != nil || said.Name == "" {
			return said, err
		}
		index := slices.IndexFunc(answers, func(answer Answer) bool { return answer.question == said.Name })
		if index < 0 {
			return message{}, fmt.Errorf("nothing answers %q", said.Name)
		}
		next = messageOf(answers[index].reply(said.body))
	}
}

// passedLimit reads the last words of a child that has been stopped: its own, or the runtime's.
func passedLimit(words string) (Limit, bool) {
	switch name, isOwn := strings.CutPrefix(words, limitPrefix); {
	case isOwn:
		return Limit(strings.TrimSpace(name)), true
	case strings.Contains(words, "stack overflow"), strings.Contains(words, "stack exceeds"):
		return Depth, true
	case strings.Contains(words, "out of memory"):
		return Memory, true
	}
	return "", false
}
