package cozystack

import (
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

// Review implements platform.Controller. It reports the Packages that wait for each other through one that has no release.
// Any other cycle shows among the releases.
func (c *Controller) Review(final *cluster.Cluster) (findings []finding.Finding) {
	dependencies := map[string][]string{}
	selections := map[string]*selection{}
	var empty []*packageUnit
	for _, object := range final.List(packageKind, "") {
		p, _ := c.readPackage(object) // If it does not decode, whoever applied it has a finding.
		selected, _ := p.selectVariant(final)
		if selected == nil {
			continue
		}
		selections[p.name] = selected
		isIgnored := func(name string) bool { return slices.Contains(p.spec.IgnoreDependencies, name) }
		dependencies[p.name] = slices.DeleteFunc(slices.Clone(selected.variant.DependsOn), isIgnored)
		if !slices.ContainsFunc(selected.variant.Components, p.installs) {
			empty = append(empty, p)
		}
	}
	for _, p := range empty {
		if cycle := wayTo(p.name, p.name, dependencies, map[string]bool{}); cycle != nil {
			message := "these Packages wait for each other, so none makes a release: " + p.name + ", " + strings.Join(cycle, ", ")
			const hint = "remove one of these dependencies, or list it in the Package's ignoreDependencies"
			selected := selections[p.name]
			found := selected.at(selected.path.Key("dependsOn"))(rules.UnitDeadlock, message, hint)
			found.Unit = p.ID().String()
			findings = append(findings, found)
		}
	}
	return findings
}

// wayTo returns the names that lead from one to another, or nil.
func wayTo(goal, from string, dependencies map[string][]string, visited map[string]bool) []string {
	for _, next := range dependencies[from] {
		if next == goal {
			return []string{goal}
		}
		if visited[next] {
			continue
		}
		visited[next] = true
		if rest := wayTo(goal, next, dependencies, visited); rest != nil {
			return append([]string{next}, rest...)
		}
	}
	return nil
}
