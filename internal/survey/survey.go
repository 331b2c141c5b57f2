// Package survey looks at a repository, and says what a configuration for it should name.
package survey

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/revision"
)

// Survey is what the working folder holds. Its paths start there.
type Survey struct {
	// Paths are folders of CRDs, and GoTypes the packages that those are generated from.
	Paths, GoTypes []string
	Charts         []Charts
	Platforms      []Platform
	// LeftOut says what was seen and not chosen, and why.
	LeftOut []string
}

// IsEmpty reports whether there is nothing to check.
func (s Survey) IsEmpty() bool {
	return len(s.Paths)+len(s.Charts)+len(s.Platforms) == 0
}

// Folders with these names hold what a project does not ship.
var (
	foreignFolders = []string{"vendor", "node_modules", "third_party", "testdata"}
	sampleFolders  = []string{"test", "tests", "e2e", "hack", "docs", "example", "examples", "samples", "archive"}
)

// Take reads the working folder. It looks among examples and tests only if there is nothing else.
func Take(ctx context.Context) (Survey, error) {
	ignored := revision.Inspect(ctx, ".").Ignored
	var samples []string
	s, err := take(ctx, func(path string) bool {
		isSample := slices.Contains(sampleFolders, filepath.Base(path)) && source.OnDisk(path).IsFolder()
		if isSample && filepath.Dir(path) == "." {
			samples = append(samples, path)
		}
		return isSample || isForeign(path, ignored)
	})
	if err == nil && s.IsEmpty() {
		return take(ctx, func(path string) bool { return isForeign(path, ignored) })
	}
	if samples = distinct(samples); len(samples) > 0 {
		s.LeftOut = append(s.LeftOut, strings.Join(samples, ", ")+": taken for tests, tools and examples")
	}
	return s, err
}

func isForeign(path string, ignored []string) bool {
	name := filepath.Base(path)
	isHidden := strings.HasPrefix(name, ".") && name != "."
	return isHidden || slices.Contains(foreignFolders, name) || slices.Contains(ignored, filepath.ToSlash(path))
}

// contents is what a search has found outside charts.
type contents struct {
	charts, kustomizations, goFiles []string
	crds                            []crdFile
	units                           []unit
	// hasOthers holds the folders with objects that are no units.
	hasOthers map[string]bool
}

func take(ctx context.Context, isLeftOut func(path string) bool) (s Survey, err error) {
	found, err := search(ctx, isLeftOut)
	if err != nil {
		return s, err
	}
	s.Platforms, s.LeftOut = found.platforms()
	s.Paths, s.GoTypes = found.crdFolders()
	if len(s.Platforms) == 0 {
		s.Charts = chartsOf(found.charts)
		return s, nil
	}
	// A platform gives its charts their values, and patches its CRDs.
	if len(found.charts) > 0 {
		s.LeftOut = append(s.LeftOut, "charts: each is checked as a platform deploys it, if one does")
	}
	if len(s.Paths) > 0 && len(s.GoTypes) == 0 {
		s.Paths = nil
		s.LeftOut = append(s.LeftOut, "CRDs: each is checked as a platform applies it, if one does")
	}
	return s, nil
}

func search(ctx context.Context, isLeftOut func(path string) bool) (found contents, err error) {
	// What cannot be read is left to the check, if it is part of what is chosen.
	_ = source.Finder{Exclude: isLeftOut}.Walk([]string{"."}, func(path string, info fs.FileInfo, _ bool) bool {
		switch {
		case info.IsDir() && source.IsChartFolder(path):
			found.charts = append(found.charts, path)
			return false
		case source.IsKustomizationName(info.Name()):
			found.kustomizations = append(found.kustomizations, filepath.Dir(path))
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			found.goFiles = append(found.goFiles, path)
		}
		return true
	})
	isNoManifest := func(path string) bool { return isLeftOut(path) || slices.Contains(found.charts, path) }
	files, _ := source.Finder{Exclude: isNoManifest}.Find([]string{"."})
	type picked struct {
		folder string
		crd    *crdFile
		unit   *unit
	}
	pick := func(object *manifest.Object, file *source.File) (picked, bool) {
		isObject := object.Kind() != "" && object.APIVersion() != "" && !source.IsKustomizationName(filepath.Base(file.Name))
		return picked{filepath.Dir(file.Name), crdOf(object), unitOf(object)}, isObject
	}
	objects, _ := source.Collect(ctx, source.Scan{Everything: true}, files, pick)
	found.hasOthers = map[string]bool{}
	for _, each := range objects {
		switch {
		case each.unit != nil:
			found.units = append(found.units, *each.unit)
		case each.crd != nil:
			found.crds = append(found.crds, *each.crd)
		}
		found.hasOthers[each.folder] = found.hasOthers[each.folder] || each.unit == nil
	}
	return found, context.Cause(ctx)
}

func distinct(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// isWithin is source.Within for clean relative paths.
func isWithin(path, folder string) bool {
	return folder == "." || path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
}

// outermost leaves out each path that lies beneath another.
func outermost(paths []string) []string {
	paths = distinct(paths)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(other string) bool { return other != path && isWithin(path, other) })
	})
}

func byDepth(a, b string) int {
	separator := string(filepath.Separator)
	return cmp.Or(cmp.Compare(strings.Count(a, separator), strings.Count(b, separator)), cmp.Compare(a, b))
}
