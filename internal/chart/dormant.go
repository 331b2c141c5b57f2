package chart

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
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

// dormantCRD looks for a kind's CRD where Helm does not, and says how to wake it.
func (c *loaded) dormantCRD(kind schema.GroupKind) (hint string, found bool) {
	namesKind := regexp.MustCompile(`(?m)kind"?:\s*["']?` + regexp.QuoteMeta(kind.Kind) + `\b`)
	defines := func(data []byte) bool {
		return bytes.Contains(data, []byte(kind.Group)) && manifest.LooksLikeCRD(string(data)) && namesKind.Match(data)
	}
	for _, p := range c.disabled {
		for _, file := range slices.Concat(p.Files, p.Templates) {
			if defines(file.Data) {
				return fmt.Sprintf("%s is in the disabled subchart %s; enable that, or install the CRD another way", p.file(file).name, p.Name()), true
			}
		}
	}
	for _, p := range c.enabled {
		for _, file := range p.Files {
			if strings.HasPrefix(file.Name, "crds/") && !source.IsManifestName(file.Name) && defines(file.Data) {
				return fmt.Sprintf("Helm reads only .yaml, .yml and .json in crds/, and never as templates; rename %s", p.file(file).name), true
			}
		}
	}
	for _, file := range c.ignored() {
		if defines(file.data) {
			return fmt.Sprintf(".helmignore leaves out %s; narrow its patterns", file.name), true
		}
	}
	return "", false
}

// readIgnored returns the manifests in a chart's folder that .helmignore kept Helm from loading.
func (c *loaded) readIgnored() (ignored []chartFile) {
	if _, err := os.Stat(filepath.Join(c.path, ".helmignore")); err != nil {
		return nil
	}
	isLoaded := map[string]bool{}
	for _, file := range c.root.Raw {
		isLoaded[filepath.Join(c.path, filepath.FromSlash(file.Name))] = true
	}
	// Helm would not read these files either, so one that is unreadable is no error.
	source.Finder{}.Walk([]string{c.path}, func(name string, info fs.FileInfo, _ bool) bool {
		if info.Mode().IsRegular() && info.Size() <= manifest.MaxFileBytes && source.IsManifestName(name) && !isLoaded[name] {
			if data, err := os.ReadFile(name); err == nil {
				ignored = append(ignored, chartFile{name, data})
			}
		}
		return true
	})
	return ignored
}

var fileAccess = regexp.MustCompile(`\.Files\.(?:Get|Glob)\s+"([^"]+)"`)

// checkIgnoredFiles finds a CRD that a template reads, and gets as empty text.
func (c *loaded) checkIgnoredFiles() (findings []finding.Finding) {
	for _, p := range c.enabled {
		for _, template := range p.Templates {
			for _, access := range fileAccess.FindAllSubmatch(template.Data, -1) {
				pattern := path.Join(filepath.ToSlash(p.folder), string(access[1]))
				for _, file := range c.ignored() {
					isCRD := manifest.LooksLikeCRD(string(file.data)) || manifest.LooksLikeCRD(string(template.Data))
					if matches, _ := path.Match(pattern, filepath.ToSlash(file.name)); matches && isCRD {
						findings = append(findings, c.atText(rules.CRDNotInstalled, fmt.Sprintf(".helmignore leaves out %s, so this template reads it as empty", file.name),
							"narrow the patterns in .helmignore", string(access[0])))
					}
				}
			}
		}
	}
	return findings
}
