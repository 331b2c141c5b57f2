package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

func writeJUnit(w io.Writer, r Report) error {
	suite := junitSuite{
		junitCounts: junitCounts{Name: "crdgate", Errors: len(r.Failures)},
		Output:      strings.Join(closingLines(r.Result), "\n"),
	}
	uses := map[string]int{}
	for _, f := range r.Findings {
		f = asShown(f)
		file := Printable(r.repositoryPath(f.File))
		test := junitCase{Name: fmt.Sprintf("%s at %s:%d:%d", f.Rule, file, f.Line, f.Column), Class: file, File: file}
		// CI systems keep one test of a name.
		if uses[test.Name]++; uses[test.Name] > 1 {
			test.Name += fmt.Sprintf(" (%d)", uses[test.Name])
		}
		if f.Severity == finding.Error || r.Strict {
			test.Failure = &junitProblem{Message: Printable(message(f)), Type: f.Rule, Text: details(f)}
			suite.Failures++
		} else {
			test.Output = "warning: " + details(f)
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, failure := range r.Failures {
		text := Printable(failure)
		suite.Cases = append(suite.Cases, junitCase{Name: text, Class: "crdgate", Error: &junitProblem{Message: text}})
	}
	// Some CI systems take a report without tests for a broken one.
	if len(suite.Cases) == 0 {
		suite.Cases = []junitCase{{Name: "no findings", Class: "crdgate"}}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
