package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/gotypes/check"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/revision"
)

// GoTypes is the step that checks the Go behind the CRDs at some paths. It comes last, and gives the findings of the
// other steps their Go lines. It keeps the packages from one run to the next.
type GoTypes struct {
	// Patterns name the Go packages.
	Patterns, Paths []string

	program *gotypes.Program
	loadErr error
	// load is nil in a revision, where no finding needs a line.
	load func() (*gotypes.Program, error)
}

// isGoInput reports whether the go command reads a file to list a package.
func isGoInput(name string) bool {
	isSource := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
	return isSource || slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}, filepath.Base(name))
}

//nolint:unparam // Every Step has these results.
func (s *GoTypes) scenarios(ctx context.Context, r *run) ([]scenario, finding.Result, error) {
	load := func() (*gotypes.Program, error) {
		if s.program == nil && s.loadErr == nil {
			s.program, s.loadErr = gotypes.Load(ctx, s.Patterns, "")
		}
		return s.program, s.loadErr
	}
	if r.revision == nil {
		s.load = load
	}
	isUnchanged := func(c *comparer) bool { return c.sameManifests(s.Paths) && !c.base.revision.HasChanged(isGoInput) }
	if r.work.spares("Go types", isUnchanged) {
		return nil, finding.Result{}, nil
	}
	if r.revision != nil {
		patterns, from, err := s.inRevision(r.revision)
		if err != nil || len(patterns) == 0 {
			return nil, finding.Result{}, err
		}
		load = func() (*gotypes.Program, error) { return gotypes.Load(ctx, patterns, from) }
	}
	// An earlier step has read the same paths, and says what is wrong with them.
	files, _ := r.manifests(s.Paths)
	return []scenario{goScenario{load: load, files: files, release: r.plan.Options.Version}}, finding.Result{}, nil
}

// inRevision returns the patterns for a revision's copy of the Go, and its copy of the working folder.
func (s *GoTypes) inRevision(at *revision.Tree) (patterns []string, from string, err error) {
	copyOf, err := at.Unpack(isGoInput)
	if err != nil {
		return nil, "", err
	}
	for _, pattern := range s.Patterns {
		switch folder, isRecursive := gotypes.FolderOf(pattern); {
		case folder == "":
			patterns = append(patterns, pattern)
		case isMissing(copyOf(folder)):
		case isRecursive:
			patterns = append(patterns, filepath.Join(copyOf(folder), "..."))
		default:
			patterns = append(patterns, copyOf(folder))
		}
	}
	return patterns, copyOf("."), nil
}

func (s *GoTypes) merge(total *finding.Result, own finding.Result) {
	total.Add(own)
	if s.load == nil || !slices.ContainsFunc(total.Findings, func(f finding.Finding) bool { return f.InCRD != nil }) {
		return
	}
	program, err := s.load()
	if err == nil {
		err = parallel.Guard("the Go types", func() { program.Locate(total.Findings) })
	}
	if err != nil {
		total.Fail(err)
	}
}

type goScenario struct {
	load    func() (*gotypes.Program, error)
	files   []source.File
	release kube.Version
}

func (goScenario) String() string {
	return "the Go types"
}

func (s goScenario) run(ctx context.Context) (result finding.Result) {
	program, err := s.load()
	if err != nil {
		result.Fail(err)
		return result
	}
	crds, _ := source.Collect(ctx, source.Scan{}, s.files, func(object *manifest.Object, _ *source.File) (*manifest.Object, bool) {
		return object, object.IsCRD()
	})
	return check.Committed(program, crds, s.release)
}
