package ignored

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/rules"
)

// InPackages reports the RBAC and webhook markers of the roots that controller-gen does not give to their package.
func InPackages(program *gotypes.Program) (findings []finding.Finding) {
	var said manifests
	var lostMarkers []lostMarker
	isUsed := func(text string, by ast.Node) bool {
		marker, isRead := parse(gotypes.AllMarkers(), text, targetOf(by))
		said.add(marker)
		return isRead
	}
	for _, root := range program.Roots {
		if gotypes.IsOwn(root) {
			eachLostMarker(program, root, isUsed, func(lost lostMarker) { lostMarkers = append(lostMarkers, lost) })
		}
	}
	for _, lost := range lostMarkers {
		marker, _ := parse(gotypes.AllMarkers(), lost.meant[0], ctmarkers.DescribesPackage)
		consequence := said.lack(marker)
		if consequence == "" || isExample(lost) {
			continue
		}
		reason := cmp.Or(lost.reason(marker.text), "it touches a declaration, or is inside one")
		message := fmt.Sprintf("controller-gen ignores %s, because %s, so %s", shown(lost.written), reason, consequence)
		hint := "write this outside any function, with a blank line after it: // " + marker.text
		found := program.Finding(rules.IgnoredMarker, lost.comment, lost.pkg.PkgPath, message, hint)
		findings = append(findings, found.Because(lost.written))
	}
	return findings
}

func isExample(lost lostMarker) bool {
	// gofmt indents an example in a doc comment with a tab.
	return strings.HasPrefix(lost.comment.Text, "//\t")
}

// manifests holds what controller-gen does write.
type manifests struct {
	rules    []rbac.Rule
	webhooks []string
}

func (m *manifests) add(marker parsed) {
	switch value := marker.value.(type) {
	case rbac.Rule:
		m.rules = append(m.rules, value)
	case webhook.Config:
		m.webhooks = append(m.webhooks, value.Name)
	}
}

// lack says what the manifests miss without a marker, or is "".
func (m *manifests) lack(marker parsed) string {
	switch value := marker.value.(type) {
	case rbac.Rule:
		return m.lackOfRule(value)
	case webhook.Config:
		if !slices.Contains(m.webhooks, value.Name) {
			return "the webhook " + value.Name + " is not registered"
		}
	}
	return ""
}

func (m *manifests) lackOfRule(wanted rbac.Rule) string {
	for _, verb := range wanted.Verbs {
		for _, url := range wanted.URLs {
			grants := func(rule rbac.Rule) bool { return covers(rule.Verbs, verb) && covers(rule.URLs, url) }
			if !slices.ContainsFunc(m.rules, grants) {
				return fmt.Sprintf("the role may not %s %s", verb, url)
			}
		}
		for _, group := range groupsOf(wanted) {
			for _, resource := range wanted.Resources {
				grants := func(rule rbac.Rule) bool {
					return covers(rule.Verbs, verb) && covers(groupsOf(rule), group) && covers(rule.Resources, resource) &&
						reachesAsFar(rule, wanted)
				}
				if !slices.ContainsFunc(m.rules, grants) {
					return fmt.Sprintf("the role may not %s %s", verb, strings.TrimSuffix(resource+"."+group, "."))
				}
			}
		}
	}
	return ""
}

// groupsOf gives the core group its name in a role.
func groupsOf(rule rbac.Rule) []string {
	groups := slices.Clone(rule.Groups)
	for i, group := range groups {
		if group == "core" {
			groups[i] = ""
		}
	}
	return groups
}

func covers(granted []string, wanted string) bool {
	return slices.Contains(granted, wanted) || slices.Contains(granted, "*")
}

// reachesAsFar compares the role, the namespace and the names that two rules are for.
func reachesAsFar(rule, wanted rbac.Rule) bool {
	isLeftOut := func(name string) bool { return !slices.Contains(rule.ResourceNames, name) }
	namesAll := len(wanted.ResourceNames) > 0 && !slices.ContainsFunc(wanted.ResourceNames, isLeftOut)
	hasNames := len(rule.ResourceNames) == 0 || namesAll
	return rule.RoleName == wanted.RoleName && (rule.Namespace == "" || rule.Namespace == wanted.Namespace) && hasNames
}
