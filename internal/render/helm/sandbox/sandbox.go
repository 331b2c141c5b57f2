// Package sandbox runs Helm's engine in child processes, which are this same program.
//
// A template can loop for ever, take all memory or overflow the stack, and Go can stop none of that within a process.
// Children are kept for the next render, and what a template asks of the cluster comes back to the parent.
package sandbox

import (
	"errors"
	"fmt"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/cozystack/crdgate/internal/render/helm/sandbox/process"
)

// The functions that the rewritten templates of a probe call.
const (
	// EnterFunction takes the name of the template that starts.
	EnterFunction = "crdgateEnter"
	// HasFunction stands for APIVersions.Has, and takes its receiver first.
	HasFunction = "crdgateHas"
)

// Job is one render.
type Job struct {
	Chart       *helmchart.Chart
	Values      map[string]any
	Release     common.ReleaseOptions
	KubeVersion string
	APIVersions common.VersionSet
	// Lookup and Has answer the templates. Has may be nil, if they do not call HasFunction.
	Lookup func(Lookup) (map[string]any, error)
	Has    func(APITest) bool
}

// Lookup is a call of the template function. Template is the last name that EnterFunction was given.
type Lookup struct {
	Template, APIVersion, Kind, Namespace, Name string
}

// APITest is a call of HasFunction. Served is what APIVersions.Has would have answered.
type APITest struct {
	Template, API string
	Served        bool
}

// Output is what a render gave.
type Output struct {
	// Texts are by the names of their templates.
	Texts map[string]string
	// LastEntered is the last name that EnterFunction was given. It is set even with an error.
	LastEntered string
}

// Render returns Helm's own error, or a *LimitError.
func Render(job Job) (Output, error) {
	child, err := process.Take()
	if err != nil {
		return Output{}, fmt.Errorf("cannot start a process to render in: %w", err)
	}
	end, err := renderIn(child, job)
	if err != nil {
		return Output{}, err
	}
	process.Put(child)
	output := Output{Texts: end.Texts, LastEntered: end.LastEntered}
	if end.Error != "" {
		return output, errors.New(end.Error)
	}
	return output, nil
}
