//go:build unix

package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// command is a program to time, which must exit with at most the given status.
type command struct {
	words     []string
	maxStatus int
}

// cost is the median wall time and processor time of a command, and its highest peak of memory.
type cost struct {
	seconds, cpuSeconds, mebibytes float64
	// status is set only for a single run.
	status int
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s, %.0f MiB", c.seconds, c.mebibytes)
}

// measure runs the commands in turn, so that a slow spell of the machine falls on all alike.
func measure(rounds int, commands ...command) []cost {
	runs := make([][]cost, len(commands))
	for range rounds {
		for i, c := range commands {
			runs[i] = append(runs[i], c.run())
		}
	}
	var costs []cost
	for _, each := range runs {
		sorted := func(field func(cost) float64) (values []float64) {
			for _, run := range each {
				values = append(values, field(run))
			}
			slices.Sort(values)
			return values
		}
		costs = append(costs, cost{
			seconds:    sorted(func(c cost) float64 { return c.seconds })[rounds/2],
			cpuSeconds: sorted(func(c cost) float64 { return c.cpuSeconds })[rounds/2],
			mebibytes:  sorted(func(c cost) float64 { return c.mebibytes })[rounds-1],
		})
	}
	return costs
}

func (c command) run() cost {
	process := exec.Command(c.words[0], c.words[1:]...)
	process.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull) // The peers must not look for a cluster.
	start := time.Now()
	_, err := process.Output()
	elapsed := time.Since(start)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && (exit.ExitCode() < 0 || exit.ExitCode() > c.maxStatus) {
		log.Fatalf("%s: %v\n%s", process, err, exit.Stderr)
	} else if !exited {
		must(err)
	}
	state := process.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // It counts bytes, where Linux counts kibibytes.
		peak /= 1024
	}
	busy := state.UserTime() + state.SystemTime()
	return cost{seconds: elapsed.Seconds(), cpuSeconds: busy.Seconds(), mebibytes: peak, status: state.ExitCode()}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
