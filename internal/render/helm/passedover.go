package helm

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// PassedOverCRD looks for a kind's CRD where Helm does not, and says how to get it installed.
func (r *Resolved) PassedOverCRD(kind schema.GroupKind) (hint string, found bool) {
	// The text is searched, since a file that Helm passes over need not parse.
	namesKind := regexp.MustCompile(`(?m)kind"?:\s*["']?` + regexp.QuoteMeta(kind.Kind) + `\b`)
	defines := func(data []byte) bool {
		return bytes.Contains(data, []byte(kind.Group)) && manifest.LooksLikeCRD(string(data)) && namesKind.Match(data)
	}
	for _, p := range r.disabled {
		for _, file := range slices.Concat(p.files, p.templates) {
			if defines(file.data) {
				const hint = "%s is in the disabled subchart %s; enable that, or install the CRD another way"
				return fmt.Sprintf(hint, file.place, p.name), true
			}
		}
	}
	for _, p := range r.enabled {
		for _, file := range p.files {
			if strings.HasPrefix(file.name, "crds/") && !source.IsManifestName(file.name) && defines(file.data) {
				const hint = "Helm reads only .yaml, .yml and .json in crds/, and never as templates; rename %s"
				return fmt.Sprintf(hint, file.place), true
			}
		}
	}
	for _, file := range r.ignored() {
		if defines(file.data) {
			return fmt.Sprintf(".helmignore leaves out %s; narrow its patterns", file.place), true
		}
	}
	return "", false
}

// readIgnored returns the manifests in a chart's folder that .helmignore kept Helm from loading.
func (r *Resolved) readIgnored() (ignored []chartFile) {
	if _, err := os.Stat(r.Place.Join(".helmignore").Path); err != nil {
		return nil
	}
	isLoaded := map[string]bool{}
	for _, file := range r.loaded.Files {
		isLoaded[r.Place.Join(file.Name).Path] = true
	}
	// Helm would not read these files either, so one that is unreadable is no error.
	source.Finder{}.Walk([]string{r.Place.Path}, func(name string, info fs.FileInfo, _ bool) bool {
		if !info.Mode().IsRegular() || info.Size() > manifest.MaxFileBytes || !source.IsManifestName(name) || isLoaded[name] {
			return true
		}
		relative, _ := filepath.Rel(r.Place.Path, name) // The walk starts there.
		if data, err := r.inputs.Files.ReadFile(name); err == nil {
			ignored = append(ignored, chartFile{place: r.Place.Join(relative), data: data})
		}
		return true
	})
	return ignored
}

// CheckIgnoredFiles finds a CRD that a template reads, and gets as empty text.
func (r *Resolved) CheckIgnoredFiles() (findings []finding.Finding) {
	if len(r.ignored()) == 0 {
		return nil
	}
	for _, template := range r.Templates() {
		for _, read := range template.Syntax.FileReads() {
			for _, ignored := range r.ignoredMatching(template.folder.Join(read.Pattern).Name) {
				if !manifest.LooksLikeCRD(string(ignored.data)) && !manifest.LooksLikeCRD(template.text.Text) {
					continue
				}
				message := fmt.Sprintf(".helmignore leaves out %s, so this template reads it as empty", ignored.place)
				found := template.file.findingAt(read.Line, rules.CRDNotInstalled, message, "narrow the patterns in .helmignore")
				findings = append(findings, found.Because(read.Pattern))
			}
		}
	}
	return findings
}

func (r *Resolved) ignoredMatching(pattern string) []chartFile {
	return slices.DeleteFunc(slices.Clone(r.ignored()), func(file chartFile) bool {
		matches, _ := filepath.Match(pattern, file.place.Name)
		return !matches
	})
}
