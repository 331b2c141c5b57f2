package worker

import (
	"context"
	"errors"

	"github.com/fluxcd/pkg/apis/meta"
	fluxchartutil "github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Sources are the values of a HelmRelease, and what they refer to.
type Sources struct {
	Inline     map[string]any
	References []meta.ValuesReference
	// Data has that of each object which is there, under KIND/NAME, decoded.
	Data map[string]map[string]string
}

// Composed is the values, or why there are none.
type Composed struct {
	Values map[string]any
	// Problem is set if the reference at the index Culprit cannot be used.
	Problem ValuesProblem
	Culprit int
}

// ValuesProblem is what is wrong with a reference. The parser's own message is left out, since it may quote a Secret.
type ValuesProblem int

// The problems.
const (
	NoProblem ValuesProblem = iota
	KeyMissing
	NotYAML
	BadTarget
)

func compose(sources Sources) (Composed, error) {
	values, err := fluxchartutil.ChartValuesFromReferences(
		context.Background(), logr.Discard(), reader{data: sources.Data}, "", sources.Inline, sources.References...)
	failure, isReference := errors.AsType[*fluxchartutil.ErrValuesReference](err)
	if !isReference {
		return Composed{Values: values}, err
	}
	composed := Composed{Problem: NotYAML}
	for i, from := range sources.References {
		if from.Kind == failure.Kind && from.Name == failure.Name.Name && from.GetValuesKey() == failure.Key {
			composed.Culprit = i
		}
	}
	switch {
	case errors.Is(err, fluxchartutil.ErrKeyNotFound):
		composed.Problem = KeyMissing
	case errors.Is(err, fluxchartutil.ErrValueMerge):
		composed.Problem = BadTarget
	}
	return composed, nil
}

// reader lets Flux's code get ConfigMaps and Secrets, which is all that it does with a client.
type reader struct {
	client.Client
	data map[string]map[string]string
}

func (r reader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := "ConfigMap"
	switch into := into.(type) {
	case *corev1.ConfigMap:
		into.Data = r.data[kind+"/"+key.Name]
	case *corev1.Secret:
		kind = "Secret"
		into.Data = map[string][]byte{}
		for name, text := range r.data[kind+"/"+key.Name] {
			into.Data[name] = []byte(text)
		}
	}
	if _, isThere := r.data[kind+"/"+key.Name]; !isThere {
		return apierrors.NewNotFound(schema.GroupResource{Resource: kind}, key.Name)
	}
	return nil
}
