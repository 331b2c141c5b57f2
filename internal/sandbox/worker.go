package sandbox

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/cozystack/crdgate/internal/sandbox/process"
)

// Worker is a kind of child, with the jobs that it does. Each has a package that links only what those need.
type Worker struct {
	name string
	jobs map[string]handler
}

// NewWorker returns one without jobs.
func NewWorker(name string) *Worker {
	return &Worker{name: name, jobs: map[string]handler{}}
}

// Serve returns at once, unless this process is a child of the worker. Then it does jobs, and never returns.
// Call it from the init function of the worker's package, so that a test binary can be a child too.
func (w *Worker) Serve() {
	if !process.IsChild(w.name) {
		return
	}
	isolate()
	for {
		request, err := serving.parent.receive()
		if err == nil {
			err = serving.parent.send(w.do(request))
		}
		if err != nil {
			os.Exit(1) // The parent is gone.
		}
	}
}

// serving is the state of a process that is a child. It does one job at a time.
var serving struct {
	parent conn
	stderr *os.File
	limits Limits
	// replies are those that the job has had, by question and query.
	replies map[[2]string]message
	// refused is the first address that the job tried to reach.
	refused string
}

// isolate takes the network and the standard streams away from the libraries.
func isolate() {
	serving.parent = conn{in: bufio.NewReader(os.Stdin), out: os.Stdout}
	serving.stderr = os.Stderr
	// A nil file refuses every write.
	os.Stdout, os.Stderr = nil, nil
	slog.SetDefault(slog.New(slog.DiscardHandler))
	http.DefaultTransport = noNetwork{}
	debug.SetMaxStack(maxStackBytes)
}

type noNetwork struct{}

func (noNetwork) RoundTrip(request *http.Request) (*http.Response, error) {
	serving.refused = cmp.Or(serving.refused, request.URL.String())
	return nil, errors.New("only crdgate fetch uses the network")
}

// RefusedAddress returns the first URL that the running job has tried to reach, or "".
func RefusedAddress() string {
	return serving.refused
}

func (w *Worker) do(request message) message {
	serving.limits = request.Limits
	serving.replies = map[[2]string]message{}
	serving.refused = ""
	// The collector works hard before the limit, so that garbage does not count.
	debug.SetMemoryLimit(int64(request.Limits.MemoryBytes) * 3 / 4)

	start := processorTime()
	stopWatching := watch(start, request.Limits)
	result := messageOf(withoutPanic(w.jobs[request.Name], request.body))
	stopWatching()

	result.Spent = processorTime() - start
	if len(result.body) > request.Limits.OutputBytes || result.Error != nil && len(*result.Error) > request.Limits.OutputBytes {
		Stop(Output)
	}
	return result
}

// withoutPanic blames the input, as Flux does when kustomize panics.
func withoutPanic(job handler, request []byte) (result []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("recovered from a panic: %v", cause)
		}
	}()
	return job(request)
}

// watch ends the process if it passes a limit, or loses its parent, before stop is called.
func watch(start time.Duration, limits Limits) (stop func()) {
	done := make(chan struct{})
	go func() {
		parent := os.Getppid()
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case done <- struct{}{}:
				return
			case <-ticker.C:
			}
			switch {
			case os.Getppid() != parent:
				os.Exit(1)
			case processorTime()-start > limits.Time:
				Stop(Time)
			case isPastMemory(limits.MemoryBytes):
				Stop(Memory)
			}
		}
	}()
	return func() { <-done }
}

func isPastMemory(limit int) bool {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return heap[0].Value.Uint64() > uint64(limit)
}

const limitPrefix = "past the limit: "

// Stop ends the running job as being past a limit. It leaves the cause where the runtime leaves its own.
func Stop(limit Limit) {
	fmt.Fprintln(serving.stderr, limitPrefix+string(limit))
	os.Exit(1)
}

// CountObjects stops the running job if it is about to give too many.
func CountObjects(count int) {
	if count > serving.limits.Objects {
		Stop(Objects)
	}
}

func ask(question string, query []byte) ([]byte, error) {
	key := [2]string{question, string(query)}
	reply, isKnown := serving.replies[key]
	if isKnown {
		return reply.body, reply.err()
	}
	if len(serving.replies) == serving.limits.Questions {
		Stop(Questions)
	}
	err := serving.parent.send(message{Name: question, body: query})
	if err == nil {
		reply, err = serving.parent.receive()
	}
	if err != nil {
		os.Exit(1) // The parent is gone.
	}
	serving.replies[key] = reply
	return reply.body, reply.err()
}
