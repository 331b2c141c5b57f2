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
		driver.AddRule(sarif.NewReportingDescriptor().WithID(rule.Name).
			WithShortDescription(sarif.NewMultiformatMessageString().WithText(rule.Summary)).
			WithFullDescription(sarif.NewMultiformatMessageString().WithText(rule.Reason)).
			WithHelp(sarif.NewMultiformatMessageString().WithText(rule.Summary + " " + rule.Reason).WithMarkdown(rule.Summary + "\n\n" + rule.Reason)).
			WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(string(rule.Severity))))
	}
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).WithColumnKind("unicodeCodePoints")
	names, occurrences := rules.AllNames(), map[string]int{}
	for _, f := range r.Findings {
		file := r.repositoryPath(f.File)
		region := sarif.NewRegion().WithStartLine(1)
		if isLineOfFile(f) {
			region.WithStartLine(f.Line).WithStartColumn(f.Column)
		}
		address := url.URL{Path: file}
		if filepath.IsAbs(file) {
			address.Scheme = "file"
		}
		// The fingerprint leaves out the line and the wording, so that it outlives edits and upgrades.
		identity := fmt.Sprintf("%q %q %q %q", f.Rule, file, f.Object, f.Path)
		occurrences[identity]++
		run.Results = append(run.Results, sarif.NewResult().WithRuleID(f.Rule).WithRuleIndex(slices.Index(names, f.Rule)).
			WithLevel(string(f.Severity)).WithMessage(sarifMessage(details(f))).
			WithPartialFingerprints(map[string]string{"crdgate/v1": fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, identity, occurrences[identity])))}).
			AddLocation(sarif.NewLocation().WithPhysicalLocation(sarif.NewPhysicalLocation().
				WithArtifactLocation(sarif.NewArtifactLocation().WithURI(address.String())).WithRegion(region))))
	}
	invocation := sarif.NewInvocation().WithExecutionSuccessful(len(r.Failures) == 0)
	for _, failure := range r.Failures {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel("error").WithMessage(sarifMessage(Printable(failure))))
	}
	for _, line := range slices.Compact(closingLines(r.Result)) {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel("note").WithMessage(sarifMessage(line)))
	}
	return JSON(w, sarif.NewReport().AddRun(run.WithInvocations([]*sarif.Invocation{invocation})))
}
