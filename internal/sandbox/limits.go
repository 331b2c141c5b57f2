package sandbox

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Limits bound one job.
type Limits struct {
	// Time is processor time, so that a paused or loaded machine stops nothing.
	Time                     time.Duration
	MemoryBytes, OutputBytes int
	// Questions counts the different things that it asks, and Objects those that it gives. Both cost the parent time.
	Questions, Objects int
}

// DefaultLimits are far above what the largest public charts and builds take: about a second, 100 MiB and 5 MiB of output.
var DefaultLimits = Limits{
	Time:        20 * time.Second,
	MemoryBytes: 1 << 30,
	OutputBytes: 64 << 20,
	Questions:   100_000,
	Objects:     20_000,
}

// maxStackBytes has room for the 1,000 nested includes that Helm allows.
const maxStackBytes = 64 << 20

// Limit names one of the limits. The names are part of finding keys.
type Limit string

// The limits.
const (
	Time      Limit = "time"
	Memory    Limit = "memory"
	Output    Limit = "output"
	Depth     Limit = "depth"
	Questions Limit = "questions"
	Objects   Limit = "objects"
)

// LimitError says that work was stopped.
type LimitError struct {
	Limit  Limit
	limits Limits
}

// Past returns the error for a limit that the caller holds some work to itself.
func Past(ctx context.Context, limit Limit) *LimitError {
	return &LimitError{Limit: limit, limits: LimitsOf(ctx)}
}

func (e *LimitError) Error() string {
	switch e.Limit {
	case Time:
		return fmt.Sprintf("it takes more than the limit of %g seconds of processor time", e.limits.Time.Seconds())
	case Memory:
		return fmt.Sprintf("it takes more than the limit of %g GiB of memory", float64(e.limits.MemoryBytes)/(1<<30))
	case Output:
		return fmt.Sprintf("it gives more than the limit of %d MiB", e.limits.OutputBytes>>20)
	case Questions:
		return fmt.Sprintf("it looks for more than the limit of %d different objects or files", e.limits.Questions)
	case Objects:
		return fmt.Sprintf("it gives more than the limit of %d objects", e.limits.Objects)
	}
	return "something in it calls or contains itself without end"
}

// IsPastLimit reports whether an error is a LimitError.
func IsPastLimit(err error) bool {
	_, isLimit := errors.AsType[*LimitError](err)
	return isLimit
}

type limitsKey struct{}

// WithLimits sets those of the jobs that are run under the context.
func WithLimits(ctx context.Context, limits Limits) context.Context {
	return context.WithValue(ctx, limitsKey{}, limits)
}

// LimitsOf returns those that hold under a context.
func LimitsOf(ctx context.Context) Limits {
	if limits, isSet := ctx.Value(limitsKey{}).(Limits); isSet {
		return limits
	}
	return DefaultLimits
}

type spentKey struct{}

// SharingTime makes the jobs under the context count as one against the limit on time. They must run one after another.
func SharingTime(ctx context.Context) context.Context {
	return context.WithValue(ctx, spentKey{}, new(time.Duration))
}
