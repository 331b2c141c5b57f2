package dropdowns

import (
	"errors"
	"fmt"
	"go/ast"
	"regexp"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers"
	"github.com/cozystack/crdgate/markers/options"
)

// marker is one well-formed +cozystack:options comment.
type marker struct {
	arguments markers.Options
	path      options.Path
	pkg       *loader.Package
	comment   *ast.Comment
	at        position
	// typeName is the declaration that it sits on or in, once controller-tools has attached it.
	typeName string
	// reached is set once the schema of some kind has led to it.
	reached bool
}

const markerUsage = "+" + markers.OptionsName + ":source=NAME[,path=PATH]"

// FindMarkers reads the comments itself, because controller-tools ignores what it does not
// recognise, and keeps no positions. It reports whether there are any, or annotations that are written by hand.
func (t *Tracer) FindMarkers() bool {
	handWritten := false
	for _, root := range t.Context.Roots {
		t.Context.Checker.Check(root)
	}
	// That has parsed and checked exactly the packages that a schema can reach.
	for _, pkg := range gotypes.WithImports(t.Context.Roots) {
		if pkg.Fset == nil {
			continue
		}
		for _, file := range pkg.Syntax {
			for _, group := range file.Comments {
				for _, comment := range group.List {
					handWritten = handWritten || mentionsAnnotation(comment.Text)
					if m := t.readComment(pkg, file, comment); m != nil {
						t.markers = append(t.markers, m)
					}
				}
			}
		}
	}
	return len(t.markers) > 0 || handWritten
}

func mentionsAnnotation(comment string) bool {
	return strings.Contains(comment, "options.cozystack.io/") && strings.Contains(comment, "+kubebuilder:metadata")
}

var markerLike = regexp.MustCompile(`(?m)^(?://|/\*|\s*\*?)\s*(\+\s*)?([A-Za-z]+)(:\w*|\b)(.*)`)

// meantAsMarker catches near misses as well: another spelling, no plus, or a block comment.
func meantAsMarker(comment string) bool {
	if !strings.ContainsAny(comment, "+=") {
		return false
	}
	for _, match := range markerLike.FindAllStringSubmatch(comment, -1) {
		plus, word, rest := match[1], match[2], match[3]+match[4]
		_, near := suggest.Nearest(word, []string{"cozystack"})
		if near && (plus != "" && (plus == "+" || strings.HasPrefix(rest, ":")) || strings.HasPrefix(rest, ":options:source=")) {
			return true
		}
	}
	return false
}

func (t *Tracer) readComment(pkg *loader.Package, file *ast.File, comment *ast.Comment) *marker {
	if !meantAsMarker(comment.Text) {
		return nil
	}
	m := &marker{pkg: pkg, comment: comment, at: pkg.Fset.Position(comment.Pos())}
	err := t.parseMarker(m)
	if err == nil && followsCode(pkg, file, comment) {
		err = errors.New("a marker at the end of a line is ignored; move it to the line above the field")
	}
	if err != nil {
		t.Problems.Add(m.at, err.Error())
		return nil
	}
	return m
}

var (
	argumentName = regexp.MustCompile(`[:,]\s*(source|path)\s*=`)
	arguments    = regexp.MustCompile(`(source|path)\W*=.*`)
)

func (t *Tracer) parseMarker(m *marker) error {
	text, isLineComment := strings.CutPrefix(m.comment.Text, "//")
	if !isLineComment {
		return errors.New("a marker in a /* */ comment is ignored; use //")
	}
	text = strings.TrimSpace(text)
	definition := t.Context.Collector.Lookup(text, ctmarkers.DescribesField)
	if text[0] != '+' || definition == nil || definition.Name != markers.OptionsName {
		meant := markerUsage
		if written := arguments.FindString(text); written != "" {
			meant = "+" + markers.OptionsName + ":" + strings.Replace(written, ":=", "=", 1)
		}
		return fmt.Errorf("unknown marker %q; did you mean %s", text, meant)
	}
	value, err := definition.Parse(text)
	if err != nil {
		return fmt.Errorf("malformed marker %q: %w; write %s", text, err, markerUsage)
	}
	m.arguments = value.(markers.Options)
	given := map[string]int{}
	for _, match := range argumentName.FindAllStringSubmatch(text, -1) {
		given[match[1]]++
		if given[match[1]] > 1 {
			return fmt.Errorf("%s is given twice; write one marker for each field", match[1])
		}
	}
	if err := options.CheckSource(m.arguments.Source, t.Sources...); err != nil {
		return err
	}
	if given["path"] > 0 {
		m.path, err = options.ParsePath(m.arguments.Path)
	}
	return err
}

func followsCode(pkg *loader.Package, file *ast.File, comment *ast.Comment) (follows bool) {
	lines := pkg.Fset.File(comment.Pos())
	lineStart := lines.LineStart(lines.PositionFor(comment.Pos(), false).Line)
	ast.Inspect(file, func(node ast.Node) bool {
		if _, isComment := node.(*ast.CommentGroup); node == nil || isComment {
			return false
		}
		startsOnLine := lineStart <= node.Pos() && node.Pos() < comment.Pos()
		endsOnLine := lineStart < node.End() && node.End() <= comment.Pos()
		follows = follows || startsOnLine || endsOnLine
		return !follows && node.Pos() < comment.Pos() && lineStart < node.End()
	})
	return follows
}
