package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/sandbox"
)

var (
	worker = sandbox.NewWorker("test")
	act    = sandbox.Define(worker, "act", func(deed string) (string, error) {
		name, argument, _ := strings.Cut(deed, " ")
		return deeds[name](argument)
	})
)

const double sandbox.Question[int, int] = "double"

func recurse(depth int) int { return recurse(depth+1) + 1 } //nolint:staticcheck // It is meant not to end.

var hoard [][]byte

var deeds = map[string]func(argument string) (string, error){
	"fail":    func(text string) (string, error) { return "", errors.New(text) },
	"panic":   func(text string) (string, error) { panic(text) },
	"recurse": func(string) (string, error) { return fmt.Sprint(recurse(0)), nil },
	"write":   func(string) (string, error) { return strings.Repeat("a", 2<<20), nil },
	"pid":     func(string) (string, error) { return strconv.Itoa(os.Getpid()), nil },
	"loop": func(string) (string, error) {
		for text := ""; ; text = strconv.Itoa(len(text)) {
			continue
		}
	},
	"hoard": func(string) (string, error) {
		for {
			hoard = append(hoard, make([]byte, 1<<20))
			time.Sleep(time.Millisecond)
		}
	},
	"sleep": func(length string) (string, error) {
		duration, err := time.ParseDuration(length)
		time.Sleep(duration)
		return "awake", err
	},
	"die": func(string) (string, error) {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	},
	"ask": func(count string) (string, error) {
		sum := 0
		for i := range len(count) * 2 {
			doubled, _ := double.Ask(i / 2)
			sum += doubled
		}
		return strconv.Itoa(sum), nil
	},
	"get": func(address string) (string, error) {
		_, err := http.Get(address)
		return sandbox.RefusedAddress() + ": " + fmt.Sprint(err), nil
	},
	"run": exec.LookPath,
}

func init() {
	worker.Serve()
}

func open(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := sandbox.Open(t.Context())
	t.Cleanup(cancel)
	return sandbox.WithLimits(ctx, sandbox.Limits{Time: limit, MemoryBytes: 256 << 20, OutputBytes: 1 << 20, Questions: 5})
}

func TestEachLimitStopsAJobAndNotTheRun(t *testing.T) {
	answer := double.AnsweredBy(func(n int) (int, error) { return 2 * n, nil })
	for deed, want := range map[string]sandbox.Limit{
		"loop": sandbox.Time, "hoard": sandbox.Memory, "write": sandbox.Output, "recurse": sandbox.Depth,
		"ask 123456": sandbox.Questions,
	} {
		ctx := open(t, time.Minute)
		if want == sandbox.Time {
			ctx = open(t, 100*time.Millisecond)
		}
		_, err := act.Run(ctx, "", deed, answer)
		var stopped *sandbox.LimitError
		require.ErrorAs(t, err, &stopped, deed)
		assert.Equal(t, want, stopped.Limit)
		assert.NoError(t, ctx.Err())
	}
}

func TestWaitingTakesNoTime(t *testing.T) {
	said, err := act.Run(open(t, 200*time.Millisecond), "", "sleep 500ms")
	require.NoError(t, err)
	assert.Equal(t, "awake", said)
}

func TestWorkThatWasStoppedIsNotTriedAgain(t *testing.T) {
	ctx := open(t, time.Minute)
	_, err := act.Run(ctx, "key", "write")
	require.True(t, sandbox.IsPastLimit(err))
	_, err = act.Run(ctx, "key", "pid")
	assert.True(t, sandbox.IsPastLimit(err))
	_, err = act.Run(ctx, "other", "pid")
	assert.NoError(t, err)
}

func TestAChildThatIsKilledEndsTheRun(t *testing.T) {
	ctx := open(t, time.Minute)
	_, err := act.Run(ctx, "", "die")
	require.ErrorContains(t, err, "ended early")
	assert.False(t, sandbox.IsPastLimit(err))
	assert.Equal(t, err, context.Cause(ctx))
}

func TestAJobEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(open(t, time.Hour), 50*time.Millisecond)
	defer cancel()
	_, err := act.Run(ctx, "", "loop")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestTheInputsFaultsComeBackAndTheChildLivesOn(t *testing.T) {
	ctx := open(t, time.Minute)
	first, _ := act.Run(ctx, "", "pid")
	_, err := act.Run(ctx, "", "fail no such key")
	require.EqualError(t, err, "no such key")
	_, err = act.Run(ctx, "", "panic nil map")
	require.ErrorContains(t, err, "nil map")
	last, _ := act.Run(ctx, "", "pid")
	assert.Equal(t, first, last)
}

func TestEachQueryIsAskedOnce(t *testing.T) {
	var asked []int
	sum, err := act.Run(open(t, time.Minute), "", "ask 123", double.AnsweredBy(func(n int) (int, error) {
		asked = append(asked, n)
		return 2 * n, nil
	}))
	require.NoError(t, err)
	assert.Equal(t, "12", sum)
	assert.Equal(t, []int{0, 1, 2}, asked)
}

func TestAJobHasNoNetworkAndNoPrograms(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	defer server.Close()
	ctx := open(t, time.Minute)
	said, err := act.Run(ctx, "", "get "+server.URL)
	require.NoError(t, err)
	assert.Regexp(t, "^"+server.URL+": .*only crdgate fetch", said)
	_, err = act.Run(ctx, "", "run git")
	assert.ErrorContains(t, err, "not found")
}
