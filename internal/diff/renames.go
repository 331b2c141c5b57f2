package diff

import (
	"slices"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/crdschema/meaning"
	"github.com/cozystack/crdgate/internal/suggest"
)

// renames pairs each property that an object loses with a like one that it gains, where only one of each fits.
func (p *pair) renames() map[string]string {
	if p.renamed != nil {
		return p.renamed
	}
	p.renamed = map[string]string{}
	var gone, added []string
	for name := range p.old.schema.Properties {
		if crdschema.Child(p.updated.schema, name) == nil {
			gone = append(gone, name)
		}
	}
	for name := range p.updated.schema.Properties {
		if crdschema.Property(p.old.schema, name) == nil {
			added = append(added, name)
		}
	}
	// Among very many, a likeness says little and takes long to find.
	const maxPairs = 400
	if len(gone)*len(added) > maxPairs {
		return p.renamed
	}
	isLike := func(old, name string) bool {
		return meaning.IsLike(old, crdschema.Property(p.old.schema, old), name, crdschema.Property(p.updated.schema, name))
	}
	for _, old := range gone {
		like := slices.DeleteFunc(slices.Clone(added), func(name string) bool { return !isLike(old, name) })
		isRival := func(other string) bool { return other != old && isLike(other, like[0]) }
		if nearest, isNear := suggest.Nearest(old, like); isNear {
			p.renamed[old] = nearest
		} else if len(like) == 1 && !slices.ContainsFunc(gone, isRival) {
			p.renamed[old] = like[0]
		}
	}
	return p.renamed
}

// wasRequiredAs reports whether a new property is a required one under another name, which has the finding.
func (p *pair) wasRequiredAs(name string) bool {
	if crdschema.Property(p.old.schema, name) != nil {
		return false
	}
	for old, updated := range p.renames() {
		if updated == name && slices.Contains(p.old.schema.Required, old) {
			return true
		}
	}
	return false
}
