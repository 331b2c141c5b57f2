package gotypes

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/source"
)

// Program is some Go packages, with all that they import.
type Program struct {
	// Roots are the packages that the patterns name.
	Roots []*loader.Package

	checker  *loader.TypeChecker
	files    *token.FileSet
	all      []*loader.Package
	readings map[Release]*Reading
	// newest, if set, has already parsed the markers for the Newest release.
	newest   *ctmarkers.Collector
	comments map[*loader.Package]*Comments
	lines    map[string][]string
}

// Config returns the settings that packages must be loaded with.
func Config() *packages.Config {
	return &packages.Config{Mode: packages.NeedModule, Fset: token.NewFileSet()}
}

// Load lists the packages of some patterns. Each is a folder or an import path, and may end in "/...".
// An import path is resolved in the module of a folder, which is "" for the working one.
func Load(ctx context.Context, patterns []string, from string) (*Program, error) {
	config := Config()
	config.Dir = from
	config.Context = ctx
	// Either would let the go command start a program that the repository names.
	config.Env = append(os.Environ(), "CGO_ENABLED=0", "GOPACKAGESDRIVER=off")
	var arguments []string
	for _, pattern := range patterns {
		folder, isRecursive := FolderOf(pattern)
		switch {
		case folder == "":
			arguments = append(arguments, pattern)
		case !source.OnDisk(folder).IsFolder():
			return nil, fmt.Errorf("cannot load the Go types %s: there is no such folder", pattern)
		case isRecursive:
			arguments = append(arguments, filepath.Join(source.RealPath(folder), "..."))
		default:
			arguments = append(arguments, source.RealPath(folder))
		}
	}
	roots, err := loader.LoadRootsWithConfig(config, arguments...)
	if err != nil {
		return nil, fmt.Errorf("cannot load the Go types %s: %w", strings.Join(patterns, ", "), err)
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(roots, func(root *loader.Package) bool { return matches(pattern, root) }) {
			return nil, fmt.Errorf("cannot load the Go types %s: it matches no package%s", pattern, listingError(roots))
		}
	}
	checker := &loader.TypeChecker{NodeFilters: []loader.NodeFilter{crd.Generator{}.CheckFilter()}}
	return Loaded(genall.GenerationContext{Roots: roots, Checker: checker}, config), nil
}

// Loaded takes the packages of a generator's run. Its collector, if it has one, must know the markers of crd.
func Loaded(run genall.GenerationContext, config *packages.Config) *Program {
	return &Program{
		Roots:    run.Roots,
		checker:  run.Checker,
		files:    config.Fset,
		all:      WithImports(run.Roots),
		readings: map[Release]*Reading{},
		newest:   run.Collector,
		comments: map[*loader.Package]*Comments{},
		lines:    map[string][]string{},
	}
}

// FolderOf returns the folder that a pattern names, or "" for an import path.
func FolderOf(pattern string) (folder string, isRecursive bool) {
	folder, isRecursive = strings.CutSuffix(pattern, "...")
	if strings.HasPrefix(pattern, ".") || filepath.IsAbs(pattern) || source.OnDisk(folder).IsFolder() {
		return filepath.Clean(folder), isRecursive
	}
	return "", isRecursive
}

func matches(pattern string, pkg *loader.Package) bool {
	folder, isRecursive := FolderOf(pattern)
	switch {
	case len(pkg.GoFiles) == 0:
		return false
	case folder == "" && isRecursive:
		return strings.HasPrefix(pkg.PkgPath+"/", strings.TrimSuffix(pattern, "..."))
	case folder == "":
		return pkg.PkgPath == pattern
	case isRecursive:
		return source.Within(pkg.GoFiles[0], folder)
	}
	return source.RealPath(filepath.Dir(pkg.GoFiles[0])) == source.RealPath(folder)
}

// listingError gives the go command's reason for a package without files, after a colon.
func listingError(all []*loader.Package) string {
	for _, pkg := range all {
		if len(pkg.GoFiles) == 0 && len(pkg.Errors) > 0 {
			return ": " + strings.Join(strings.Fields(pkg.Errors[0].Msg), " ")
		}
	}
	return ""
}

// WithImports returns some packages and all that they import.
func WithImports(roots []*loader.Package) (all []*loader.Package) {
	seen := map[*loader.Package]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		pkg := pending[0]
		if seen[pkg] {
			continue
		}
		seen[pkg] = true
		all = append(all, pkg)
		for _, path := range slices.Sorted(maps.Keys(pkg.Imports())) {
			pending = append(pending, pkg.Imports()[path])
		}
	}
	return all
}

// IsOwn reports whether the user can edit a package: it is in their module, or in a folder that replaces another.
func IsOwn(pkg *loader.Package) bool {
	module := pkg.Module
	return module != nil && (module.Main || module.Replace != nil && module.Replace.Version == "" && module.Dir != "")
}

func (p *Program) packageOf(checked *types.Package) *loader.Package {
	if index := slices.IndexFunc(p.all, func(pkg *loader.Package) bool { return pkg.Types == checked }); index >= 0 {
		return p.all[index]
	}
	return nil
}
