package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

const (
	// maxCommentBytes stays under the 65,536 characters that GitHub takes in a comment.
	maxCommentBytes = 64_000
	// maxSummaryBytes stays under the 1 MiB that GitHub takes from one step.
	maxSummaryBytes = 900 << 10
	// maxTextRunes keeps one long message from crowding out the rest.
	maxTextRunes = 1000

	tableHead = "\n| Severity | Rule | Place | Message | Hint |\n|---|---|---|---|---|\n"
)

func writeMarkdown(w io.Writer, r Report) error {
	_, err := io.WriteString(w, r.markdown(maxCommentBytes))
	return err
}

// JobSummary returns the Markdown for GITHUB_STEP_SUMMARY.
func JobSummary(r Report) string {
	return r.markdown(maxSummaryBytes)
}

// page takes whole blocks while they fit, so that no markup is ever cut open.
type page struct {
	text    strings.Builder
	leftOut int
}

func (p *page) add(block string, limit int) {
	if p.text.Len()+len(block) > limit {
		p.leftOut++
		return
	}
	p.text.WriteString(block)
}

// markdown spends its room on failures, errors, warnings, notes, examples and changes, in that order.
func (r Report) markdown(limit int) string {
	entries := r.errorsFirst()
	var p page
	fmt.Fprintf(&p.text, "### crdgate\n\n%s%s\n", r.markdownHeadlines(), Summary(r.Result))
	for _, failure := range r.Failures {
		p.add("\n**Failure:** "+markdownText(failure)+"\n", limit/4)
	}
	if len(entries) > 0 {
		p.text.WriteString(tableHead)
	}
	for _, e := range entries {
		p.add(r.markdownRow(e), limit*3/4)
	}
	p.text.WriteString("\n")
	closing := r.briefClosingLines()
	for _, line := range closing[:len(closing)-1] {
		p.add("- "+markdownText(line)+"\n", limit)
	}
	for _, e := range entries {
		p.add(r.markdownDetails(asShown(e.shown)), limit)
	}
	r.addChanges(&p, limit)
	if p.leftOut > 0 {
		fmt.Fprintf(&p.text, "\nLeft out for lack of room: %s. `-o text` prints everything.\n", Count(p.leftOut, "item"))
	}
	return p.text.String()
}

func (r Report) markdownPlace(f finding.Finding) string {
	return fmt.Sprintf("%s:%d", markdownText(r.repositoryPath(f.File)), f.Line)
}

func (r Report) markdownRow(e entry) string {
	f := asShown(e.shown)
	place := r.markdownPlace(f)
	if more := e.morePlaces(); more != "" {
		place += "<br>" + more
	}
	text := markdownText(message(f))
	if f.Impact != "" {
		text += "<br>impact: " + markdownText(impact(f))
	}
	return fmt.Sprintf("| %s | `%s` | %s | %s | %s |\n", f.Severity, f.Rule, place, text, markdownText(f.Hint))
}

// markdownDetails folds away a finding's examples and its ignore entry, and is "" if it has neither.
func (r Report) markdownDetails(f finding.Finding) string {
	var body strings.Builder
	for _, example := range examples(f) {
		body.WriteString(example.label + "\n\n" + codeBlock("yaml", example.yaml))
	}
	if ignore := r.ignoreEntry(f); ignore != "" {
		body.WriteString(acceptLabel + "\n\n" + codeBlock("yaml", ignore))
	}
	if body.Len() == 0 {
		return ""
	}
	title := r.markdownPlace(f) + ": " + markdownText(message(f))
	return fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s</details>\n", title, body.String())
}

// codeBlock fences text with more backticks than it has in a row, so that the text cannot end the block.
func codeBlock(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(Printable(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return fence + language + "\n" + out.String() + fence + "\n\n"
}

var (
	backticks   = regexp.MustCompile("`+")
	punctuation = regexp.MustCompile("[!-/:-@\\[-`{-~]")
)

// markdownText turns all ASCII punctuation into character references, which are never markup.
func markdownText(text string) string {
	if runes := []rune(text); len(runes) > maxTextRunes {
		text = string(runes[:maxTextRunes]) + "…"
	}
	return punctuation.ReplaceAllStringFunc(Printable(text), func(mark string) string {
		reference := fmt.Sprintf("&#%d;", mark[0])
		if mark == "@" || mark == "#" {
			// GitHub looks for mentions and issue numbers in the rendered text; a word joiner parts them unseen.
			return reference + "&#8288;"
		}
		return reference
	})
}
