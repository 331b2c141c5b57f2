package reference

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/internal/workload"
)

// unit is some objects that are shipped together, in the cluster that has them.
type unit struct {
	cluster *cluster.Cluster
	objects []*cluster.Object
	// prefixes are the words that templates put before a name, such as that of the release.
	prefixes []string
	isUsed   map[usage]bool
	findings []finding.Finding
}

// Check takes the objects of one unit, and the names of the unit.
func Check(c *cluster.Cluster, objects []*cluster.Object, names ...string) []finding.Finding {
	u := &unit{cluster: c, objects: objects, prefixes: names, isUsed: map[usage]bool{}}
	uses := make([][]Use, len(objects))
	for i, object := range objects {
		uses[i] = usesOf(c, object)
		for _, use := range uses[i] {
			u.isUsed[usageOf(use.ID, object)] = true
		}
	}
	for i, object := range objects {
		if !object.IsValid() {
			continue
		}
		for _, use := range uses[i] {
			if !use.IsOptional && workload.IsKnown(use.At, c.OptionsOf(object)) && !strings.Contains(use.ID.String(), manifest.StandIn) {
				u.check(object, use)
			}
		}
		if object.ID.GroupKind == serviceKind {
			u.checkSelector(object)
		}
	}
	return u.findings
}

// MissingServices returns the Services that an object sends requests to, and that nothing makes.
func MissingServices(c *cluster.Cluster, object *cluster.Object) []Use {
	return slices.DeleteFunc(usesOf(c, object), func(use Use) bool {
		isKnown := object.IsValid() && !use.IsOptional && workload.IsKnown(use.At, c.OptionsOf(object))
		return use.ID.GroupKind != serviceKind || !isKnown || c.Get(use.ID) != nil || MayBeMade(c, use.ID)
	})
}

// usage tells apart the uses of an account: one that only a binding names is still meant for some Pod.
type usage struct {
	id        cluster.ID
	byBinding bool
}

func usageOf(id cluster.ID, by *cluster.Object) usage {
	return usage{id, by.ID.GroupKind.Group == rbacGroup}
}

func (u *unit) report(at manifest.Spot, message, hint string) {
	u.findings = append(u.findings, at.Object.Finding(rules.BrokenReference, at.Path, message, hint))
}

func (u *unit) check(object *cluster.Object, use Use) {
	target := u.cluster.Get(use.ID)
	switch {
	case target == nil && !u.cluster.HasPreset(use.ID):
		if meant := u.meant(object, use); meant != nil && !MayBeMade(u.cluster, use.ID) {
			message := fmt.Sprintf("nothing makes %s, and nothing here uses %s", use.ID, meant.ID)
			u.report(use.At, message, hintFor(use, meant))
		}
	case target == nil || !slices.ContainsFunc(u.objects, func(own *cluster.Object) bool { return own.ID == use.ID }):
	case target.Written.IsMarked(manifest.Unknown, nil) || u.cluster.OptionsOf(target).Sender.IsCertain != nil:
	case use.ID.GroupKind == serviceKind:
		u.checkPort(object, use, target.Written)
	default:
		u.checkKeys(object, use, target.Written)
	}
}

// meant returns the unit's own object that nothing uses and whose name is all but the one that is used, or nil.
func (u *unit) meant(by *cluster.Object, use Use) *cluster.Object {
	wanted := use.ID
	for _, own := range u.objects {
		isRole := func(id cluster.ID) bool {
			return id.GroupKind.Group == rbacGroup && strings.HasSuffix(id.GroupKind.Kind, "Role")
		}
		switch id := own.ID; {
		case u.isUsed[usageOf(id, by)] || own.Written.HasUnknownID():
		case id.Name == wanted.Name && (id.GroupKind == wanted.GroupKind || isRole(id) && isRole(wanted)):
			return own
		case id.GroupKind == wanted.GroupKind && manifest.HashSuffix.ReplaceAllString(id.Name, "") == wanted.Name:
			return own
		case id.GroupKind != wanted.GroupKind || id.Namespace != wanted.Namespace:
		case u.stem(id) == u.stem(wanted), isSlip(wanted.Name, id.Name):
			return own
		}
	}
	return nil
}

var digits = regexp.MustCompile(`\d+`)

// isSlip leaves out names that differ in a number, which are those of siblings.
func isSlip(a, b string) bool {
	return suggest.IsSlip(a, b) && digits.ReplaceAllString(a, "") != digits.ReplaceAllString(b, "")
}

// stem is a name without what templates and kustomize add to it.
func (u *unit) stem(id cluster.ID) string {
	name := manifest.HashSuffix.ReplaceAllString(id.Name, "")
	for _, prefix := range append([]string{id.Namespace}, u.prefixes...) {
		name = strings.TrimPrefix(name, prefix+"-")
	}
	return name
}

func hintFor(use Use, meant *cluster.Object) string {
	switch {
	case meant.ID.GroupKind != use.ID.GroupKind:
		return "did you mean kind: " + meant.ID.GroupKind.Kind + "?"
	case meant.ID.Name != use.ID.Name && manifest.HashSuffix.ReplaceAllString(meant.ID.Name, "") == use.ID.Name:
		return "kustomize renames it only where both have one namespace at the generator; give the generator that namespace"
	case meant.ID.Namespace != use.ID.Namespace:
		return "put the two into one namespace, or name " + meant.ID.Namespace
	}
	return fmt.Sprintf("did you mean %q?", meant.ID.Name)
}

// MayBeMade reports whether an operator or a program may make or fill an object: a custom resource has its name or the
// start of it, or names it, or a container is told the name.
func MayBeMade(c *cluster.Cluster, id cluster.ID) bool {
	isMentioned := func(text string) bool { return strings.Contains(text, id.Name) }
	return slices.ContainsFunc(c.All(), func(object *cluster.Object) bool {
		if object.ID.Namespace != id.Namespace && object.ID.Namespace != "" || object.Definition != nil {
			return false
		}
		if isCustom(object) {
			return strings.HasPrefix(id.Name, object.ID.Name) || len(object.Written.StringsWhere(isMentioned)) > 0
		}
		return slices.ContainsFunc(object.Written.StringsWhere(isMentioned), func(path manifest.Path) bool {
			return slices.Contains([]string{"args", "command", "value", "resourceNames"}, path.LastKey()) ||
				object.ID.GroupKind.Kind == "Ingress" && path.LastKey() == "secretName"
		}) && (id.GroupKind == secretKind || id.GroupKind == configMapKind)
	})
}

// isCustom leaves out Flux's own kinds, whose work is known.
func isCustom(object *cluster.Object) bool {
	group := object.ID.GroupKind.Group
	return !catalog.IsBuiltInGroup(group) && !strings.HasSuffix(group, ".fluxcd.io")
}

// checkKeys leaves out an object that is shipped empty, to be filled later.
func (u *unit) checkKeys(object *cluster.Object, use Use, target *manifest.Object) {
	var keys []string
	for _, field := range []string{"data", "stringData", "binaryData"} {
		keys = append(keys, slices.Sorted(maps.Keys(workload.Strings(manifest.Spot{Object: target}.Key(field))))...)
	}
	for _, key := range use.keys {
		isLacking := len(keys) > 0 && !slices.Contains(keys, key.Text()) && workload.IsKnown(key, u.cluster.OptionsOf(object))
		if isLacking && !isFilledLater(target) && !MayBeMade(u.cluster, use.ID) {
			message := fmt.Sprintf("%s has no key %q, so the container never starts", use.ID, key.Text())
			u.report(key, message, suggest.Choices(key.Text(), "keys", keys))
		}
	}
}

// isFilledLater reports whether an object asks some controller for something, as generators and replicators have it done.
func isFilledLater(target *manifest.Object) bool {
	for key := range target.Annotations() {
		if !strings.Contains(key, "helm.sh/") {
			return true
		}
	}
	return false
}

func (u *unit) checkPort(object *cluster.Object, use Use, service *manifest.Object) {
	if use.port.Object == nil || use.port.Value() == nil || service.Text("spec", "type") == "ExternalName" {
		return
	}
	hasPort := slices.ContainsFunc(manifest.Spot{Object: service}.Key("spec", "ports").Items(), func(port manifest.Spot) bool {
		return port.Key("port").Value() == use.port.Value() || port.Key("name").Value() == use.port.Value()
	})
	if !hasPort && workload.IsKnown(use.port, u.cluster.OptionsOf(object)) {
		u.report(use.port, fmt.Sprintf("%s has no port %v", use.ID, use.port.Value()), "name one of its ports, and not a targetPort")
	}
}
