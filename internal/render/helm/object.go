package helm

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Role is the way in which Helm takes an object.
type Role int

// The roles.
const (
	InCRDsFolder Role = iota
	// InManifest objects are those that Helm tracks, and so deletes once a release lacks them.
	InManifest
	InHook
	// InUnknownHook objects are never applied.
	InUnknownHook
)

// Object is one object of a release.
type Object struct {
	*manifest.Object
	Role Role
	// Hook is set for the role InHook.
	Hook *helmrelease.Hook
	// Template is the name of the one that gave it, or "" for crds/.
	Template string
	// InSubchart is set if it is not the chart's own.
	InSubchart bool
}

// RunsAt reports whether the object is a hook for an event.
func (o *Object) RunsAt(event helmrelease.HookEvent) bool {
	return o.Hook != nil && slices.Contains(o.Hook.Events, event)
}

// CRDsFolder reads the files that Helm installs before it renders, and reports those that it refuses.
func (r *Resolved) CRDsFolder(skipsEmptyFiles bool) (objects []*Object, problems []finding.Finding) {
	for i, p := range r.enabled {
		for _, file := range p.files {
			if file.isCRD {
				ownObjects, ownProblems := readCRDsFile(file, skipsEmptyFiles)
				for _, object := range ownObjects {
					object.InSubchart = i > 0
				}
				objects = append(objects, ownObjects...)
				problems = append(problems, ownProblems...)
			}
		}
	}
	return objects, problems
}

func readCRDsFile(file chartFile, mayBeEmpty bool) (objects []*Object, problems []finding.Finding) {
	text, err := manifest.NewFile(file.place.Name, file.data)
	if err != nil {
		return nil, []finding.Finding{file.finding(rules.ChartRender, err.Error(), "split the file").Because("crds/ too large")}
	}
	text.Revision = file.place.Revision
	decoded, unreadable := text.Objects()
	for _, err := range unreadable {
		problems = append(problems, err.Finding())
	}
	if len(decoded)+len(unreadable) == 0 && !mayBeEmpty {
		const message = "Helm refuses to install a chart with a file in crds/ that holds no object"
		problems = append(problems, file.finding(rules.ChartRender, message, "remove the file").Because("crds/ empty"))
	}
	for _, object := range decoded {
		if object.APIVersion() == "" || object.Kind() == "" {
			const message = "Helm refuses to install a chart with a document in crds/ that lacks apiVersion or kind"
			problems = append(problems, object.Finding(rules.ChartRender, nil, message, "add them, or list the file in .helmignore"))
			continue
		}
		objects = append(objects, &Object{Object: object, Role: InCRDsFolder})
	}
	return objects, problems
}
