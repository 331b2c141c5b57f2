// Package worker runs kustomize, Flux's variables and values, and the templates of sets, in the sandbox.
// kustomize sees only the files that the parent answers for, and runs no plugin.
package worker

import (
	"errors"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cozystack/crdgate/internal/sandbox"
)

var worker = sandbox.NewWorker("kustomize")

// The jobs.
var (
	Build = sandbox.Define(worker, "build", build)
	// Parse fails for a file that kustomize does not take as resources.
	Parse = sandbox.Define(worker, "parse", parse)
	// Compose puts the values of a HelmRelease together.
	Compose = sandbox.Define(worker, "compose", compose)
	// Expand runs the templates of a ResourceSet.
	Expand = sandbox.Define(worker, "expand", expand)
	// Fill runs the Go templates of an ApplicationSet.
	Fill = sandbox.Define(worker, "fill", fillTemplates)
)

// The questions take a path in the source.
const (
	AskKind sandbox.Question[string, EntryKind] = "kind"
	AskFile sandbox.Question[string, []byte]    = "file"
)

func init() {
	worker.Serve()
}

// Request is one build.
type Request struct {
	Folder string
	// Substitution is nil if no variable is filled in.
	Substitution *Substitution
}

// Result is what a build gave. It may have failed.
type Result struct {
	Objects []Built
	// Error is kustomize's, and Address the URL that it wanted to download, if it did.
	Error, Address string
}

// Built is one object.
type Built struct {
	// Value is as kustomize gives it.
	Value map[string]any
	// SkipsSubstitution is set if it is marked to keep its ${...}.
	SkipsSubstitution bool
	Substituted
}

func build(request Request) (Result, error) {
	resources, err := buildKeepingSchema(files{}, Mounted(request.Folder))
	if err != nil {
		return Result{Error: err.Error(), Address: sandbox.RefusedAddress()}, nil //nolint:nilerr // It is in the result.
	}
	sandbox.CountObjects(resources.Size())
	var result Result
	for _, each := range resources.Resources() {
		built := Built{SkipsSubstitution: skipsSubstitution(each)}
		if built.Value, err = valueOf(each); err != nil {
			return Result{}, err
		}
		if request.Substitution != nil && !built.SkipsSubstitution {
			built.Substituted = request.Substitution.apply(each, built.Value)
		}
		result.Objects = append(result.Objects, built)
	}
	return result, nil
}

func valueOf(built *resource.Resource) (map[string]any, error) {
	text, err := built.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var value map[string]any
	err = utiljson.Unmarshal(text, &value)
	return value, err
}

func parse(text []byte) (_ struct{}, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is not a Kubernetes object")
		}
	}()
	_, err = provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
	return struct{}{}, err
}
