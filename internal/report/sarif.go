package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

// In a SARIF message, brackets make a link.
var escapeLinks = strings.NewReplacer("[", `\[`, "]", `\]`)

func sarifMessage(text string) *sarif.Message {
	if strings.Contains(text, "](") {
		text = escapeLinks.Replace(strings.ReplaceAll(text, `\`, `\\`))
	}
	return sarif.NewMessage().WithText(text)
}

func writeSARIF(w io.Writer, r Report) error {
	driver := sarif.NewToolComponent().WithName("crdgate").WithVersion(r.Version)
	for _, rule := range rules.All() {
		driver.AddRule(sarifRule(rule))
	}
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).WithColumnKind("unicodeCodePoints")
	names := rules.AllNames()
	byKey := occurrences{}
	for _, f := range r.Findings {
		// Code scanning stores these, so what goes into a version of the fingerprint must not change.
		fingerprints := map[string]string{"crdgate/v2": byKey.fingerprint(f.Key().String() + ":")}
		f = r.asAnnotated(f)
		run.Results = append(run.Results, sarif.NewResult().
			WithRuleID(f.Rule).
			WithRuleIndex(slices.Index(names, f.Rule)).
			WithLevel(string(f.Severity)).
			WithMessage(sarifMessage(details(f))).
			WithPartialFingerprints(fingerprints).
			AddLocation(r.sarifLocation(f)))
	}
	run.WithInvocations([]*sarif.Invocation{sarifInvocation(r.Result)})
	return JSON(w, sarif.NewReport().AddRun(run))
}

// occurrences counts the findings of each identity, so that equal ones get different fingerprints.
type occurrences map[string]int

func (o occurrences) fingerprint(identity string) string {
	o[identity]++
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%d", identity, o[identity])))
}

func sarifRule(rule finding.Rule) *sarif.ReportingDescriptor {
	help := sarif.NewMultiformatMessageString().
		WithText(rule.Summary + " " + rule.Reason).
		WithMarkdown(rule.Summary + "\n\n" + rule.Reason)
	return sarif.NewReportingDescriptor().
		WithID(rule.Name).
		WithShortDescription(sarif.NewMultiformatMessageString().WithText(rule.Summary)).
		WithFullDescription(sarif.NewMultiformatMessageString().WithText(rule.Reason)).
		WithHelp(help).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(string(rule.Severity)))
}

func (r Report) sarifLocation(f finding.Finding) *sarif.Location {
	file := r.repositoryPath(f.File)
	region := sarif.NewRegion().WithStartLine(1)
	if isLineOfFile(f) {
		region.WithStartLine(f.Line).WithStartColumn(f.Column)
	}
	address := url.URL{Path: file}
	if filepath.IsAbs(file) {
		address.Scheme = "file"
	}
	artifact := sarif.NewArtifactLocation().WithURI(address.String())
	return sarif.NewLocation().WithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(artifact).WithRegion(region))
}

func sarifInvocation(result finding.Result) *sarif.Invocation {
	invocation := sarif.NewInvocation().WithExecutionSuccessful(len(result.Failures) == 0)
	notify := func(level, text string) {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(level).WithMessage(sarifMessage(text)))
	}
	for _, failure := range result.Failures {
		notify("error", Printable(failure))
	}
	for _, line := range slices.Compact(closingLines(result)) {
		notify("note", line)
	}
	return invocation
}
