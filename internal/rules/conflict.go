package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var fieldConflictRule = finding.Rule{
	Name: "field-conflict", Severity: finding.Error,
	Summary: "An apply changes a field that another field manager owns.",
	Reason:  "Server-side apply refuses that unless it is forced. Setting the value that the field already has is no conflict.",
}

// CRDConflicts reports a change to the versions of a CRD, which are one atomic field, that another manager owns.
// That is known only of a stored CRD that came with its owners.
func CRDConflicts(stored, crd *manifest.Object, manager string, options Options) []finding.Finding {
	p := newPass(crd, "CRD", options)
	for _, owner := range (manifest.Spot{Object: stored}).Key("metadata", "managedFields").Items() {
		other := owner.Key("manager").Text()
		if _, owns := manifest.Keys("fieldsV1", "f:spec", "f:versions").Get(owner.Value()); owns && other != manager {
			p.reportConflicts([]apiserver.Conflict{{Field: ".spec.versions", Manager: other}})
		}
	}
	return p.findings
}

func (p *pass) reportConflicts(conflicts []apiserver.Conflict) {
	for _, conflict := range conflicts {
		path := p.writtenAlias(p.conflictPath(conflict.Field))
		message := fmt.Sprintf("%s is owned by the field manager %q, which set another value; server-side apply refuses this %s",
			dotted(path), conflict.Manager, p.noun)
		const hint = "leave the field out, or take it over with --force-conflicts"
		p.refuseOnServerSide(fieldConflictRule, path, message, hint, conflict.Manager)
	}
}

// A field manager names a list item by its keys, as in [containerPort=80,protocol="TCP"].
var (
	itemSelector = regexp.MustCompile(`\[(?:\w*=(?:"(?:[^"\\]|\\.)*"|[^,\]]*),?)+\]`)
	itemKey      = regexp.MustCompile(`(\w*)=("(?:[^"\\]|\\.)*"|[^,\]]*)`)
)

// conflictPath follows a field manager's path through the object, as far as it is written.
func (p *pass) conflictPath(field string) (path manifest.Path) {
	selectors := itemSelector.FindAllString(field, -1)
	for i, keys := range itemSelector.Split(field, -1) {
		path = slices.Concat(path, manifest.ParseFieldPath(keys, p.get(path)))
		if i == len(selectors) {
			break
		}
		items := path.Children(p.value)
		index := slices.IndexFunc(items, func(item manifest.Path) bool { return p.isSelected(item, selectors[i]) })
		if index < 0 {
			break
		}
		path = items[index]
	}
	return path
}

// isSelected lets a key that is not written match, since the server has defaulted it.
func (p *pass) isSelected(item manifest.Path, selector string) bool {
	for _, match := range itemKey.FindAllStringSubmatch(selector, -1) {
		key := item
		if match[1] != "" {
			key = item.Key(match[1])
		}
		if p.has(key) && fmt.Sprintf("%#v", p.get(key)) != match[2] {
			return false
		}
	}
	return true
}
