package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// UnknownAPIRule is that of UnknownAPI.
var UnknownAPIRule = finding.Rule{
	Name: "unknown-api", Severity: finding.Error,
	Summary: "An object's `apiVersion` and `kind` name a built-in API that is removed, too new or misspelt, " +
		"or a group that no CRD can have.",
	Reason: "kubectl and Helm fail with \"no matches for kind\". " +
		"An alpha or beta API that the release can switch on is not reported.",
}

// migrations say what else to change, where a removed API differs from its successor or has none.
var migrations = map[string]string{
	"Ingress":           "give each path a pathType, and name each backend with service.name and service.port",
	"Deployment":        "give it a spec.selector",
	"DaemonSet":         "give it a spec.selector",
	"ReplicaSet":        "give it a spec.selector",
	"StatefulSet":       "give it a spec.selector",
	"PodSecurityPolicy": "label the namespace with pod-security.kubernetes.io/enforce instead",
}

// apiMistake is why a release does not serve a kind, and the key to change.
type apiMistake struct {
	key, message, hint string
}

// UnknownAPI reports an object whose API a release cannot serve. It passes one that is served, optional, or may be a custom kind.
func UnknownAPI(object *manifest.Object, release kube.Version) []finding.Finding {
	kind := object.GVK()
	if catalog.IsServed(kind, release) || catalog.IsOptional(kind, release) {
		return nil
	}
	var mistake apiMistake
	switch first, last, known := catalog.Lifetime(kind); {
	case known && last < release:
		mistake = removedAPI(kind, last+1, release)
	case known:
		mistake = newerAPI(kind, first, release)
	case mayBeCustom(kind, release):
		return nil
	default:
		mistake = misnamedAPI(kind, object.APIVersion(), release)
	}
	return []finding.Finding{object.Finding(UnknownAPIRule, manifest.Keys(mistake.key), mistake.message, mistake.hint)}
}

// mayBeCustom reports whether a CRD could add a kind.
// Its group needs a dot, and discovery hides it in a version that is built in.
func mayBeCustom(kind schema.GroupVersionKind, release kube.Version) bool {
	if !strings.Contains(kind.Group, ".") {
		return false
	}
	if !catalog.IsBuiltInGroup(kind.Group) {
		return !isMisspeltGroup(kind, release)
	}
	_, builtInKind := catalog.Namespaced(kind.GroupKind())
	return !builtInKind && len(servedKinds(kind.GroupVersion(), release)) == 0
}

// isMisspeltGroup reports whether a built-in kind is written in a group that is one slip of the hand from its own.
func isMisspeltGroup(kind schema.GroupVersionKind, release kube.Version) bool {
	meant, found := bestAPI(kind, release)
	// Kubernetes' own projects keep their CRDs in x-k8s.io.
	if !found || strings.HasSuffix(kind.Group, ".x-k8s.io") {
		return false
	}
	return suggest.IsSlip(kind.Group, meant.Group)
}

func removedAPI(kind schema.GroupVersionKind, removedIn, release kube.Version) apiMistake {
	message := fmt.Sprintf("Kubernetes %s does not serve %s %s; it was removed in %s",
		release, kind.GroupVersion(), kind.Kind, removedIn)
	hint := "remove it"
	if successor, found := bestAPI(kind, release); found {
		hint = writeAPI(successor, release)
	}
	if migration, found := migrations[kind.Kind]; found {
		hint += ", and " + migration
	}
	return apiMistake{key: "apiVersion", message: message, hint: hint}
}

func newerAPI(kind schema.GroupVersionKind, first, release kube.Version) apiMistake {
	message := fmt.Sprintf("Kubernetes %s does not serve %s %s; %s is the first to", release, kind.GroupVersion(), kind.Kind, first)
	if catalog.IsServed(kind, first) {
		message += " serve it"
	} else {
		message += " have it, off by default"
	}
	fix := "remove it"
	if older, found := bestAPI(kind, release); found && catalog.IsServed(older, release) {
		fix = writeAPI(older, release)
	}
	hint := fmt.Sprintf("it needs Kubernetes %s or later; %s, or raise --kube-version", first, fix)
	return apiMistake{key: "apiVersion", message: message, hint: hint}
}

// misnamedAPI explains a kind that no release has had. The API version is as written, since it may not parse.
func misnamedAPI(kind schema.GroupVersionKind, apiVersion string, release kube.Version) apiMistake {
	siblings := servedKinds(kind.GroupVersion(), release)
	mistake := apiMistake{key: "apiVersion"}
	switch {
	case len(siblings) > 0:
		mistake.message = fmt.Sprintf("Kubernetes %s has no kind %q in %s", release, kind.Kind, apiVersion)
	case catalog.IsBuiltInGroup(kind.Group):
		mistake.message = fmt.Sprintf("Kubernetes %s has no API version %q with a kind %q", release, apiVersion, kind.Kind)
	case strings.Contains(kind.Group, "."):
		mistake.message = fmt.Sprintf("Kubernetes has no API group %q", kind.Group)
	default:
		mistake.message = fmt.Sprintf("Kubernetes has no API group %q, and the group of a CRD must have a dot", kind.Group)
	}
	meant, found := meantAPI(kind, siblings, release)
	switch {
	case found && meant.Kind == kind.Kind:
		mistake.hint = writeAPI(meant, release)
	case found && meant.GroupVersion() == kind.GroupVersion():
		mistake.key = "kind"
		mistake.hint = fmt.Sprintf("did you mean %q?", meant.Kind)
	case found:
		mistake.hint = fmt.Sprintf("did you mean %q in %s?", meant.Kind, meant.GroupVersion())
	case len(siblings) > 0:
		mistake.key = "kind"
		mistake.hint = fmt.Sprintf("a custom kind needs the group of its CRD in apiVersion; %s has: %s",
			apiVersion, suggest.List(siblings, len(siblings)))
	default:
		mistake.hint = "write the whole group and the version, as in example.com/v1"
	}
	return mistake
}

// meantAPI guesses at the kind as written in another API, then at a misspelt one in the same API, then at both mistakes.
func meantAPI(kind schema.GroupVersionKind, siblings []string, release kube.Version) (schema.GroupVersionKind, bool) {
	if meant, found := bestAPI(kind, release); found {
		return meant, true
	}
	var names []string
	for _, api := range catalog.Served(release) {
		names = append(names, api.Kind.Kind)
	}
	name, found := suggest.Nearest(kind.Kind, names)
	if sibling, near := suggest.Nearest(kind.Kind, siblings); near && !strings.EqualFold(name, kind.Kind) {
		name = sibling
	}
	kind.Kind = name
	if !found || slices.Contains(siblings, name) {
		return kind, found
	}
	return bestAPI(kind, release)
}

// bestAPI returns where a release has a kind of the same name:
// served if possible, then in the same group, then the latest version.
func bestAPI(kind schema.GroupVersionKind, release kube.Version) (schema.GroupVersionKind, bool) {
	candidates := slices.DeleteFunc(catalog.All(), func(other schema.GroupVersionKind) bool {
		return other.Kind != kind.Kind || !catalog.IsServed(other, release) && !catalog.IsOptional(other, release)
	})
	if len(candidates) == 0 {
		return schema.GroupVersionKind{}, false
	}
	rank := func(other schema.GroupVersionKind) (score int) {
		if catalog.IsServed(other, release) {
			score += 2
		}
		if other.Group == kind.Group {
			score++
		}
		return score
	}
	return slices.MaxFunc(candidates, func(a, b schema.GroupVersionKind) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), version.CompareKubeAwareVersionStrings(a.Version, b.Version))
	}), true
}

func writeAPI(kind schema.GroupVersionKind, release kube.Version) string {
	fix := fmt.Sprintf(`write "apiVersion: %s"`, kind.GroupVersion())
	if catalog.IsOptional(kind, release) {
		fix += " (which is off by default)"
	}
	return fix
}

func servedKinds(api schema.GroupVersion, release kube.Version) (names []string) {
	for _, served := range catalog.Served(release) {
		if served.Kind.GroupVersion() == api {
			names = append(names, served.Kind.Kind)
		}
	}
	return names
}
