package plain

import (
	"path/filepath"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// sought names what the unit looks for in its files.
func (f Files) sought() string {
	if f.Resources {
		return "object"
	}
	return "CRD"
}

// skipEmptyInputs accounts for each input of which the result would say nothing. holders are the files that gave objects.
// A lone input needs no account, since a run that checks nothing fails, and so does one with an input that is unread.
func (f Files) skipEmptyInputs(holders []string, result *finding.Result) {
	if len(f.Inputs) < 2 || len(result.Failures) > 0 {
		return
	}
	accounted := map[string]bool{}
	account := func(file string) {
		if accounted[file] {
			return
		}
		// A link counts both where it lies and where it leads.
		for _, path := range []string{file, source.RealPath(file)} {
			for ; !accounted[path]; path = filepath.Dir(path) {
				accounted[path] = true
			}
		}
	}
	for _, file := range holders {
		account(file)
	}
	for _, found := range result.Findings {
		account(found.File)
	}
	for _, skip := range result.Skipped {
		account(skip.File)
	}
	for _, input := range f.Inputs {
		if name := source.NameOf(input); !accounted[name] && !accounted[source.RealPath(name)] {
			result.Skip(finding.Skip{File: name, Reason: "no " + f.sought() + " in it"})
		}
	}
}
