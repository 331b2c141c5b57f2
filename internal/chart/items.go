package chart

import (
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// origin is the way in which an object reaches the cluster.
type origin int

const (
	// preinstalled objects come from --installed.
	preinstalled origin = iota
	crdsFolder
	// inManifest objects are those that Helm tracks, and so deletes once a release lacks them.
	inManifest
	inHook
	// inUnknownHook objects are never applied.
	inUnknownHook
)

// item is one object of a release.
type item struct {
	*manifest.Object
	origin   origin
	hook     *helmrelease.Hook
	template string

	// For a CRD: its own findings, and what checks its resources, which is nil if it is refused.
	definition rules.Definition
	findings   []finding.Finding
	kind       *rules.Kind
}

func (i *item) runsAt(event helmrelease.HookEvent) bool {
	return i.hook != nil && slices.Contains(i.hook.Events, event)
}

// report places a finding at the object's kind.
func (i *item) report(rule finding.Rule, message, hint string) finding.Finding {
	return i.Finding(rule, manifest.Keys("kind"), message, hint)
}

// crdsFolderItems reads the files that Helm installs before it renders.
func (c *loaded) crdsFolderItems() (items []*item, problems []finding.Finding) {
	installed := map[*common.File]bool{}
	for _, crd := range c.root.CRDObjects() {
		installed[crd.File] = true
	}
	for _, p := range c.enabled {
		for _, file := range p.Files {
			if !installed[file] {
				continue
			}
			delete(installed, file) // Two aliases of a subchart share it.
			source := p.file(file)
			text, err := manifest.NewFile(source.name, source.data)
			if err != nil {
				problems = append(problems, rules.ChartRender.InFile(source.name, err.Error(), "split the file"))
				continue
			}
			objects, unreadable := text.Objects()
			for _, err := range unreadable {
				problems = append(problems, err.Finding())
			}
			if len(objects)+len(unreadable) == 0 {
				problems = append(problems, rules.ChartRender.InFile(source.name, "Helm refuses to install a chart with a file in crds/ that holds no object", "remove the file"))
			}
			for _, object := range objects {
				if object.APIVersion() == "" || object.Kind() == "" {
					problems = append(problems, object.Finding(rules.ChartRender, nil, "Helm refuses to install a chart with a document in crds/ that lacks apiVersion or kind", "add them, or list the file in .helmignore"))
					continue
				}
				items = append(items, &item{Object: object, origin: crdsFolder})
			}
		}
	}
	return items, problems
}

// checkCRDs validates the CRDs that have not been validated yet, on all cores.
func checkCRDs(items []*item, options Options) {
	pending := map[*item]bool{}
	for _, i := range items {
		if i.IsCRD() && i.definition.Object == nil {
			pending[i] = true
		}
	}
	crds := slices.Collect(maps.Keys(pending))
	options.Pool.Each(len(crds), func(n int) {
		i := crds[n]
		if err := source.Guard(i.FileName(), func() { i.definition, i.findings = rules.CRD(i.Object, options.Options) }); err != nil {
			i.definition, i.findings = rules.Definition{Object: i.Object, Refused: true}, []finding.Finding{i.report(rules.ChartRender, err.Error(), "report this as a bug")}
		}
		if i.origin != crdsFolder {
			// Only Helm applies a template's output, and it keeps no last-applied annotation.
			i.findings = slices.DeleteFunc(i.findings, func(f finding.Finding) bool { return f.Rule == "client-side-size" })
		}
		if !i.definition.Refused {
			i.kind = rules.NewKind(i.definition.CRD, options.Options)
		}
	})
}
