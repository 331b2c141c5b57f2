package ignored

import (
	"go/ast"
	"regexp"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/cozystack/crdgate/internal/gotypes"
)

// lostMarker is a comment that has no effect, and that may be meant as a marker of controller-gen.
type lostMarker struct {
	pkg     *loader.Package
	file    *ast.File
	comment *ast.Comment
	// attached is what controller-tools gives it to, or nil.
	attached ast.Node
	written  string
	// flaw says why it is not read as a marker at all, or is "".
	flaw string
	// meant are the well-formed markers that it may stand for, the likeliest first.
	meant []string
}

// eachLostMarker visits the comments of a package but those that are used by the node that they are attached to.
func eachLostMarker(
	program *gotypes.Program, pkg *loader.Package, isUsed func(marker string, by ast.Node) bool, visit func(lostMarker),
) {
	comments := program.CommentsOf(pkg)
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				attached := comments.NodeOf(comment)
				for _, each := range candidatesIn(comment.Text) {
					if each.flaw == "" && attached != nil && isUsed(each.text, attached) {
						continue
					}
					lost := lostMarker{pkg: pkg, file: file, comment: comment, attached: attached, written: each.text, flaw: each.flaw}
					if lost.meant = spellings(each.text); len(lost.meant) > 0 {
						visit(lost)
					}
				}
			}
		}
	}
}

// candidate is a part of a comment that has the look of a marker. Its text starts with a plus, even if that was left out.
type candidate struct {
	text, flaw string
}

var (
	withoutPlus   = regexp.MustCompile(`^(?i:kubebuilder:\w|(listType|listMapKey|mapType|structType)=\S+$)`)
	afterSentence = regexp.MustCompile(`^[^+/].*\w\w\. +(\+kubebuilder:\S+|\+optional|\+required)$`)
	nextMarker    = regexp.MustCompile(`\s+(//\s*)?\+[a-z]`)
)

// candidatesIn passes over prose about a marker, and a marker that has been commented out again.
func candidatesIn(comment string) []candidate {
	text, isLine := strings.CutPrefix(comment, "//")
	text = strings.TrimSpace(text)
	if !isLine {
		text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(comment, "/*"), "*/"))
		if !strings.HasPrefix(text, "+") || strings.Contains(text, "\n") {
			return nil
		}
		return []candidate{{text, "it is in a /* */ comment"}}
	}
	switch {
	case strings.HasPrefix(text, "+ "):
		return []candidate{{"+" + strings.TrimSpace(text[1:]), "a space follows its plus"}}
	case strings.HasPrefix(text, "+"):
		return splitLine(text)
	case withoutPlus.MatchString(text):
		return []candidate{{"+" + text, "it lacks its plus"}}
	case strings.Contains(text, " +") && afterSentence.MatchString(text):
		return []candidate{{afterSentence.FindStringSubmatch(text)[1], "it follows a sentence on its line"}}
	}
	return nil
}

// splitLine parts two markers on one line, unless the second may be part of a value.
func splitLine(text string) []candidate {
	next := nextMarker.FindStringIndex(text)
	if next == nil || strings.ContainsAny(text[:next[0]], "=\"`") {
		return []candidate{{text: text}}
	}
	const flaw = "it shares its line with another marker"
	return []candidate{{text[:next[0]], flaw}, {text[next[1]-len("+a"):], flaw}}
}

// reason says why controller-gen makes nothing of the text, if it is not for where it stands.
func (m lostMarker) reason(meant string) string {
	if m.flaw == "" && meant != m.written {
		return "no marker is spelt so"
	}
	return m.flaw
}

// shown is the marker as a message quotes it.
func shown(marker string) string {
	const maxLength = 70
	if runes := []rune(marker); len(runes) > maxLength {
		return string(runes[:maxLength]) + "..."
	}
	return marker
}
