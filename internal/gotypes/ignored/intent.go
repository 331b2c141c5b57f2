package ignored

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/gotypes"
)

// checkLost reports a lost marker if what it was meant as, where it was meant, changes the output.
func (c *checker) checkLost(lost lostMarker) {
	node, placeFlaw := c.meantFor(lost)
	if node == nil {
		return
	}
	for _, meant := range lost.meant {
		home, outcome := c.try(lost.pkg, node, meant)
		if outcome == fails {
			continue
		}
		if outcome == changesOutput {
			c.reportLost(lost, meant, home, placeFlaw, node)
		}
		return
	}
}

func (c *checker) reportLost(lost lostMarker, meant string, home site, placeFlaw string, standsAt ast.Node) {
	reason := cmp.Or(lost.reason(meant), placeFlaw)
	hint := fmt.Sprintf("write this directly above %s: // %s", home, meant)
	first := gotypes.FirstWith(definitionOf(meant).Name)
	switch {
	case reason != "":
	case first > c.Release:
		reason = fmt.Sprintf("%s, which wrote the CRD, does not have it", c.Release)
		hint = fmt.Sprintf("generate with controller-gen %s or later, or with crdgate-gen", first)
	case targetOf(standsAt) == ctmarkers.DescribesField:
		reason = "it does nothing on a field"
	default:
		reason = "it does nothing on " + standsAt.(*ast.TypeSpec).Name.Name
	}
	message := fmt.Sprintf("controller-gen ignores %s, because %s", shown(lost.written), reason)
	c.report(lost.comment, home, lost.written, message, hint)
}

func definitionOf(marker string) *ctmarkers.Definition {
	for _, target := range targets {
		if definition := gotypes.AllMarkers().Lookup(marker, target); definition != nil {
			return definition
		}
	}
	return nil
}

// meantFor returns the field or the type's spec that a comment is written for, or nil, and why it is not attached to that.
func (c *checker) meantFor(lost lostMarker) (node ast.Node, flaw string) {
	at := lost.comment.Pos()
	var before, next ast.Node
	for _, each := range siblingsAround(lost.file, at) {
		if each.Pos() < at {
			before = each
		} else if next == nil {
			next = each
		}
	}
	switch {
	case before != nil && c.Line(before.End()) == c.Line(at):
		return markable(before), "it is at the end of a line"
	case lost.attached != nil && targetOf(lost.attached) != ctmarkers.DescribesPackage:
		return lost.attached, ""
	case next == nil || before != nil && before.End() > at || hasCodeInComments(lost.file, at, next.Pos()):
		return nil, ""
	case lost.flaw != "":
		return markable(next), ""
	}
	return markable(next), "another comment stands between it and the declaration"
}

// siblingsAround returns the fields of the struct that a position is in, or else the specs and functions of its file.
func siblingsAround(file *ast.File, at token.Pos) (siblings []ast.Node) {
	for _, declaration := range file.Decls {
		group, isGroup := declaration.(*ast.GenDecl)
		if !isGroup || group.Tok != token.TYPE {
			siblings = append(siblings, declaration)
			continue
		}
		for _, spec := range group.Specs {
			structure, isStruct := spec.(*ast.TypeSpec).Type.(*ast.StructType)
			if !isStruct || at < structure.Pos() || structure.End() <= at {
				siblings = append(siblings, spec)
				continue
			}
			var fields []ast.Node
			for _, field := range structure.Fields.List {
				fields = append(fields, field)
			}
			return fields
		}
	}
	return siblings
}

func markable(node ast.Node) ast.Node {
	switch node.(type) {
	case *ast.Field, *ast.TypeSpec:
		return node
	}
	return nil
}

var looksLikeCode = regexp.MustCompile("`json:\"|(?m)^(//|/\\*)?\\s*type \\w+ (struct|\\[|map\\[|=|\\w+$)")

// hasCodeInComments reports whether a field or a type has been commented out, whose markers then stay behind.
func hasCodeInComments(file *ast.File, from, to token.Pos) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(comment *ast.Comment) bool {
			return from < comment.Pos() && comment.Pos() < to && looksLikeCode.MatchString(comment.Text)
		})
	})
}

// try returns where a marker that stands at a node belongs, and what it would do there.
func (c *checker) try(pkg *loader.Package, node ast.Node, text string) (site, effect) {
	onField, isForFields := parse(gotypes.AllMarkers(), text, ctmarkers.DescribesField)
	onType, isForTypes := parse(gotypes.AllMarkers(), text, ctmarkers.DescribesType)
	if isForTypes && isForKinds(onType) {
		return c.tryOnKind(pkg, node, onType)
	}
	field, declaration := c.fields[node], c.types[node]
	switch {
	case field != nil && isForFields:
		home := site{owner: field.Owner, field: field}
		return home, c.effectOfAdding(home, onField)
	case field != nil && isForTypes:
		if declaration := c.ValueOf(field.Type).Innermost().Struct(); declaration != nil && declaration.IsOwn {
			return site{owner: declaration}, c.effectOfAdding(site{owner: declaration}, onType)
		}
	case declaration != nil && isForTypes:
		return site{owner: declaration}, c.effectOfAdding(site{owner: declaration}, onType)
	case declaration != nil && isForFields && !isAboutPresence(onField):
		return c.tryOnUses(declaration, onField)
	}
	return site{}, fails
}

// isAboutPresence is true of +optional and its like. On a type, those may mean its fields as well as its uses.
func isAboutPresence(marker parsed) bool {
	name := strings.ToLower(marker.definition.Name)
	return strings.HasSuffix(name, "optional") || strings.HasSuffix(name, "required")
}

// tryOnUses takes a field's marker that is on a type. If any field of that type has its own, the author knows where it goes.
func (c *checker) tryOnUses(declaration *gotypes.Declaration, marker parsed) (first site, outcome effect) {
	for _, field := range c.fields {
		if !slices.Contains(c.ValueOf(field.Type).Declarations, declaration) {
			continue
		}
		use := site{owner: field.Owner, field: field}
		if outcome = c.effectOfAdding(use, marker); outcome != changesOutput {
			return site{}, changesNothing
		}
		if first.field == nil || use.String() < first.String() {
			first = use
		}
	}
	return first, outcome
}
