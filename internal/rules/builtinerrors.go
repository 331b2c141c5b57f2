package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/manifest"
)

// offendingKey finds where the value that an error is about is written. The server validates an internal form of a
// built-in object, whose paths are not all those of a manifest, and names a label only by the map that holds it.
func (p *pass) offendingKey(path manifest.Path, err *field.Error) manifest.Path {
	path = p.writtenAlias(path)
	if strings.Contains(err.Detail, "minAvailable and maxUnavailable") {
		return path.Key("maxUnavailable")
	}
	if err.Type == field.ErrorTypeRequired || p.isExplained(path) || p.has(path) && len(path.Children(p.value)) == 0 {
		return path
	}
	holder := path
	for !p.has(holder) {
		holder = holder.Parent()
	}
	if err.BadValue == nil || err.BadValue == "" || len(holder) == 0 {
		return path
	}
	bad := manifest.Describe(err.BadValue)
	for _, candidate := range holder.Descendants(p.value) {
		isBadKey := err.BadValue == candidate.LastKey()
		if isBadKey || len(candidate.Children(p.value)) == 0 && isSameScalar(p.get(candidate), err.BadValue, bad) {
			return candidate
		}
	}
	// The server labels a Job's pods with its name.
	if err.BadValue == p.object.Name() && path.LastKey() == "labels" {
		return manifest.Keys("metadata", "name")
	}
	return path
}

// isSameScalar compares a written value with the server's, which may be of a named type, and is described as bad.
func isSameScalar(written, value any, bad string) bool {
	if text, isString := value.(string); isString {
		return written != nil && fmt.Sprint(written) == text
	}
	return manifest.Describe(written) == bad
}

// aliases are the stretches of the server's paths that a manifest may spell otherwise.
var aliases = []struct{ internal, written string }{
	{".data", ".stringData"},
	{".spec.clusterIPs[0]", ".spec.clusterIP"},
	{".spec.resources.storage", ".spec.resources.requests.storage"},
}

func (p *pass) writtenAlias(path manifest.Path) manifest.Path {
	if p.has(path) {
		return path
	}
	for _, alias := range aliases {
		other := strings.Replace(path.String(), alias.internal, alias.written, 1)
		written := manifest.ParseFieldPath(strings.ReplaceAll(other, `"`, ""), p.value)
		if p.has(written) || p.isExplained(written) {
			return written
		}
	}
	return path
}

// isConsequence reports whether the i-th error of a built-in object follows from another, or from mending.
func (p *pass) isConsequence(errs []serverError, i int) bool {
	err := errs[i]
	isBeneath := func(other serverError) bool { return len(other.path) > len(err.path) && other.path.Within(err.path) }
	switch {
	case i > 0 && len(err.path) > 0 && slices.Equal(errs[i-1].path, err.path):
		return true
	case err.Type == field.ErrorTypeNotFound && isMount(err.path):
		return p.removedFrom("volumes", "volumeClaimTemplates") || slices.Contains(p.volumeNames(err.path), p.text(err.path))
	case err.path.LastKey() == "selector" && slices.ContainsFunc(errs, isBeneath):
		return true
	case isSelectorMismatch(err):
		isOfSelector := func(other serverError) bool { return passesThrough(other.path, "selector") }
		return p.lacksLabelsByMending() || slices.ContainsFunc(errs, isOfSelector)
	case len(err.path) > 1 && slices.ContainsFunc(p.removed, func(path manifest.Path) bool { return path.Within(err.path) }):
		return true
	case p.has(err.path) || err.Type == field.ErrorTypeRequired:
		return false
	}
	// The server copies some values, such as a Job's name to its labels and a port to its targetPort.
	return slices.ContainsFunc(errs, func(other serverError) bool {
		return p.has(other.path) && manifest.Describe(other.BadValue) == manifest.Describe(err.BadValue)
	})
}

// lacksLabelsByMending reports whether mending removed some of a selector or of the pod template's labels.
func (p *pass) lacksLabelsByMending() bool {
	labels := manifest.Keys("spec", "template", "metadata", "labels")
	return p.isExplained(labels) || p.removedFrom("selector", "labels")
}

func (p *pass) removedFrom(keys ...string) bool {
	return slices.ContainsFunc(p.removed, func(path manifest.Path) bool { return passesThrough(path, keys...) })
}

func passesThrough(path manifest.Path, keys ...string) bool {
	return slices.ContainsFunc(path, func(step manifest.Step) bool { return slices.Contains(keys, step.Key) })
}

func isMount(path manifest.Path) bool {
	return path.LastKey() == "name" && passesThrough(path, "volumeMounts", "volumeDevices")
}

func isSelectorMismatch(err serverError) bool {
	return strings.Contains(err.Detail, "`selector` does not match template `labels`")
}

// volumeNames returns those of the pod that holds the name of a mount, as in spec.containers[0].volumeMounts[0].name.
func (p *pass) volumeNames(mountName manifest.Path) (names []string) {
	const stepsFromPod = 5
	pod := mountName[:max(len(mountName)-stepsFromPod, 0)]
	for _, volume := range pod.Key("volumes").Children(p.value) {
		names = append(names, p.text(volume.Key("name")))
	}
	return names
}

func (p *pass) text(path manifest.Path) string {
	text, _ := p.get(path).(string)
	return text
}
