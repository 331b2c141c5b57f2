package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cozystack/crdgate/internal/finding"
)

const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "36"
)

func (r Report) paint(colour, text string) string {
	if !r.Colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func writeText(w io.Writer, r Report) error {
	var out strings.Builder
	r.writeHeadlines(&out)
	for _, e := range r.entries() {
		r.writeFinding(&out, e.shown)
		if more := e.morePlaces(); more != "" {
			fmt.Fprintf(&out, "   %s\n", r.paint(bold, more))
		}
		out.WriteByte('\n')
	}
	r.writeChanges(&out)
	for _, line := range r.briefClosingLines() {
		out.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r Report) writeFinding(out *strings.Builder, f finding.Finding) {
	f = asShown(f)
	colour := red
	if f.Severity == finding.Warning {
		colour = yellow
	}
	place := r.paint(bold, fmt.Sprintf("%s:%d:%d:", Printable(f.File), f.Line, f.Column))
	fmt.Fprintf(out, "%s %s %s [%s]\n", place, r.paint(colour, string(f.Severity)+":"), Printable(message(f)), f.Rule)
	if f.Excerpt != (finding.Excerpt{}) {
		show := func(text string) string { return Printable(strings.ReplaceAll(text, "\t", "  ")) }
		gutter := fmt.Sprintf("%5d", f.Line)
		fmt.Fprintf(out, "%s | %s\n", gutter, show(f.Excerpt.Before+f.Excerpt.Marked+f.Excerpt.After))
		carets := strings.Repeat("^", max(utf8.RuneCountInString(show(f.Excerpt.Marked)), 1))
		fmt.Fprintf(out, "%*s | %*s%s\n", len(gutter), "", utf8.RuneCountInString(show(f.Excerpt.Before)), "", r.paint(colour, carets))
	}
	if f.Impact != "" {
		fmt.Fprintf(out, "   %s %s\n", r.paint(cyan, "impact:"), impact(f))
	}
	fmt.Fprintf(out, "   %s %s\n", r.paint(cyan, "hint:"), Printable(f.Hint))
	for _, example := range examples(f) {
		fmt.Fprintf(out, "   %s\n", r.paint(cyan, example.label))
		for line := range strings.Lines(example.yaml) {
			fmt.Fprintf(out, "     %s\n", Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	if ignore := r.ignoreEntry(f); ignore != "" {
		fmt.Fprintf(out, "   %s %s\n", r.paint(cyan, acceptLabel), ignore)
	}
}

func message(f finding.Finding) string {
	if f.InPlatform && !strings.Contains(f.Message, f.ShownUnit) {
		f.Message += ", in " + f.ShownUnit
	}
	if f.Preset != "" {
		f.Message += ", with " + f.Preset
	}
	switch {
	case f.Rendered:
		return fmt.Sprintf("%s (line %d of the rendered template)", f.Message, f.Line)
	case f.Revision != "":
		return fmt.Sprintf("%s (line %d in %s)", f.Message, f.Line, f.Revision)
	}
	return f.Message
}

type example struct{ label, yaml string }

func examples(f finding.Finding) []example {
	all := []example{{"example:", f.Example}, {"then updated to:", f.ExampleUpdate}}
	return slices.DeleteFunc(all, func(e example) bool { return e.yaml == "" })
}

// Brief writes findings without excerpts and examples, for a program that reports them only in passing.
func Brief(findings []finding.Finding) string {
	var out strings.Builder
	for _, e := range (Report{Result: finding.Result{Findings: findings}}).entries() {
		f := e.shown
		fmt.Fprintf(&out, "%s:%d:%d: %s: %s [%s]\n", Printable(f.File), f.Line, f.Column, f.Severity, Printable(f.Message), f.Rule)
		fmt.Fprintf(&out, "   hint: %s\n", Printable(f.Hint))
		if len(e.others) > 0 {
			fmt.Fprintf(&out, "   and %s; crdgate validate --go-types lists them with --verbose\n", Count(len(e.others), "more place"))
		}
	}
	return out.String()
}
