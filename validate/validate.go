package validate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Options adjust a check. The zero value is ready to use.
type Options struct {
	// KubeVersion is the release to judge as, such as "1.34". The default is the newest linked.
	KubeVersion string
	// Sources, if any, are the only option sources that annotations may name.
	Sources []string
	// Resources also checks each built-in object, and each custom resource whose CRD is among the files.
	Resources bool
}

// File is one input. Name is used only in findings.
type File struct {
	Name string
	Data []byte
}

// Severity says whether a finding should fail a gate.
type Severity string

const (
	// Error means that the server refuses the object, or stores something else than was written.
	Error Severity = "error"
	// Warning means that it is stored, but will not work as meant, or fails only on some paths.
	Warning Severity = "warning"
)

// Finding is one mistake. Line and Column count from 1; [CRD] leaves them and File empty.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	// Object is Kind/name, and Path leads from the object's root to the offending key.
	Object  string `json:"object"`
	Path    string `json:"path"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// Result is the outcome of [Files].
type Result struct {
	// Findings are sorted by file and position.
	Findings []Finding
	// CRDs and Resources count the CRDs and the custom resources that were checked.
	CRDs, Resources int
	// Objects counts the built-in objects that were checked. A gate should not pass if it and CRDs are both zero.
	Objects int
	// Unchecked counts the objects whose CRD is not among the files, if Options.Resources is set.
	Unchecked int
	// Notes say in words what was left unchecked, where that may be a surprise.
	Notes []string
	// Skipped lists the input that was left out on purpose.
	Skipped []Skip
}

// Skip is a file, or a part of one, that was not checked.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// HasErrors reports whether any finding is an [Error].
func (r Result) HasErrors() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Error })
}

// Files checks every CRD in the files, which may hold several documents and Lists; other YAML is
// ignored. An error means that the options are wrong or a file could not be checked at all, and
// comes with the findings of the other files.
func Files(files []File, options Options) (Result, error) {
	version, err := kube.ParseVersion(options.KubeVersion)
	if err != nil {
		return Result{}, err
	}
	var sources []source.File
	for _, file := range files {
		sources = append(sources, source.FromBytes(file.Name, file.Data))
	}
	empty := cluster.New(rules.Options{Version: version, Sources: options.Sources})
	unit := plain.Files{Sources: sources, Resources: options.Resources}
	checked := words.Result(unit.Deploy(context.Background(), deploy.Env{Cluster: empty}).Result.Sorted())
	result := Result{CRDs: checked.CRDs, Resources: checked.Resources, Objects: checked.Objects, Unchecked: checked.Unchecked}
	for _, skip := range checked.Skipped {
		result.Skipped = append(result.Skipped, Skip{File: skip.File, Reason: skip.Reason})
	}
	for _, note := range checked.Notes {
		result.Notes = append(result.Notes, note.Message)
	}
	for _, f := range checked.Findings {
		result.Findings = append(result.Findings, Finding{
			Rule: f.Rule, Severity: Severity(f.Severity), File: f.File, Line: f.Line, Column: f.Column,
			Object: f.Object, Path: f.Path, Message: f.Message, Hint: f.Hint,
		})
	}
	for _, failure := range checked.Failures {
		err = errors.Join(err, errors.New(failure))
	}
	return result, err
}

// CRD checks a typed CRD, and does not change it. Its apiVersion and kind may be empty.
func CRD(crd *apiextensionsv1.CustomResourceDefinition, options Options) ([]Finding, error) {
	if crd == nil {
		return nil, errors.New("the CRD is nil")
	}
	typed := *crd
	typed.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind(manifest.CRDKind))
	data, err := json.Marshal(typed)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", crd.Name, err)
	}
	result, err := Files([]File{{Name: crd.Name, Data: data}}, options)
	for i := range result.Findings {
		f := &result.Findings[i]
		f.File, f.Line, f.Column = "", 0, 0
	}
	return result.Findings, err
}
