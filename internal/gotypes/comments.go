package gotypes

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// Marker is a comment that starts with a plus, whether or not any tool knows it.
type Marker struct {
	// Text starts at the plus.
	Text    string
	Comment *ast.Comment
}

// Comments says which field, type or file controller-tools gives each marker of a package to.
type Comments struct {
	markers map[ast.Node][]Marker
	nodes   map[*ast.Comment]ast.Node
}

// On returns the markers of a field, a type's spec or a file, in the order in which they are written.
func (c *Comments) On(node ast.Node) []Marker {
	return c.markers[node]
}

// NodeOf returns what has a marker, or nil if controller-tools passes over it.
func (c *Comments) NodeOf(comment *ast.Comment) ast.Node {
	return c.nodes[comment]
}

// The collector moves a marker that only packages have from above a type to its file, so a probe must be of the same sort.
const (
	anyProbe     = "any"
	packageProbe = "package"
)

var probes = sync.OnceValue(func() *ctmarkers.Registry {
	registry := &ctmarkers.Registry{}
	for _, target := range []ctmarkers.TargetType{ctmarkers.DescribesPackage, ctmarkers.DescribesField} {
		utilruntime.Must(registry.Define(anyProbe, target, 0))
		utilruntime.Must(registry.Define(packageProbe, target, 0))
	}
	utilruntime.Must(registry.Define(anyProbe, ctmarkers.DescribesType, 0))
	return registry
})

// CommentsOf asks controller-tools' collector, which keeps no positions, about a copy in which each marker is a number.
func (p *Program) CommentsOf(pkg *loader.Package) *Comments {
	if known := p.comments[pkg]; known != nil {
		return known
	}
	pkg.NeedSyntax()
	var written []Marker
	originals := map[ast.Node]ast.Node{}
	probed := &loader.Package{Package: &packages.Package{Syntax: []*ast.File{}}}
	for _, file := range pkg.Syntax {
		copied := *file
		copied.Comments = nil
		for _, group := range file.Comments {
			copied.Comments = append(copied.Comments, withProbes(group, &written))
		}
		originals[&copied] = file
		probed.Syntax = append(probed.Syntax, &copied)
	}
	collected, err := (&ctmarkers.Collector{Registry: probes()}).MarkersInPackage(probed)
	utilruntime.Must(err) // Each probe is well formed.
	comments := &Comments{markers: map[ast.Node][]Marker{}, nodes: map[*ast.Comment]ast.Node{}}
	for node, values := range collected {
		node = cmp.Or(originals[node], node)
		for _, number := range slices.Concat(values[anyProbe], values[packageProbe]) {
			marker := written[number.(int)]
			comments.markers[node] = append(comments.markers[node], marker)
			comments.nodes[marker.Comment] = node
		}
		slices.SortFunc(comments.markers[node], func(a, b Marker) int { return cmp.Compare(a.Comment.Pos(), b.Comment.Pos()) })
	}
	p.comments[pkg] = comments
	return comments
}

// withProbes numbers the markers of a group by their places in written, to which it adds them.
func withProbes(group *ast.CommentGroup, written *[]Marker) *ast.CommentGroup {
	copied := &ast.CommentGroup{List: slices.Clone(group.List)}
	for i, comment := range group.List {
		text, isLine := strings.CutPrefix(comment.Text, "//")
		text = strings.TrimSpace(text)
		if !isLine || !strings.HasPrefix(text, "+") {
			continue
		}
		name := anyProbe
		if AllMarkers().Lookup(text, ctmarkers.DescribesType) == nil && AllMarkers().Lookup(text, ctmarkers.DescribesPackage) != nil {
			name = packageProbe
		}
		copied.List[i] = &ast.Comment{Slash: comment.Slash, Text: fmt.Sprintf("//+%s=%d", name, len(*written))}
		*written = append(*written, Marker{Text: text, Comment: comment})
	}
	return copied
}

// CommentAt returns the comment that starts at a position, with its package, or nil.
func (p *Program) CommentAt(at token.Position) (*loader.Package, *ast.Comment) {
	for _, pkg := range p.all {
		for _, file := range pkg.Syntax {
			if p.files.Position(file.Pos()).Filename != at.Filename {
				continue
			}
			for _, group := range file.Comments {
				isThere := func(comment *ast.Comment) bool { return p.files.Position(comment.Pos()) == at }
				if index := slices.IndexFunc(group.List, isThere); index >= 0 {
					return pkg, group.List[index]
				}
			}
		}
	}
	return nil, nil
}
