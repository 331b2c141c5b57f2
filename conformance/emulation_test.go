//go:build conformance

package conformance

import (
	"regexp"
	"slices"
	"testing"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/rules"
)

// unemulated is a change in the server's code that --emulated-version does not undo.
// For an older release, crdgate follows that release's own code, and an emulating server does not.
type unemulated struct {
	what  string
	since kube.Version
	// sign matches a manifest that it can affect, or the refusal that it causes.
	sign *regexp.Regexp
}

var unemulatedChanges = []unemulated{
	{"CEL costs know the length of a name", 37, regexp.MustCompile(`self\.metadata\.(name|generateName)`)},
	{"the root metadata takes no example or externalDocs", 36, regexp.MustCompile(`other than name and generateName`)},
	{"numbers are held to their format", 36, regexp.MustCompile(`must be of type (integer|number) (with format|\(default format)`)},
}

// optionsFor returns the options under which crdgate must give the server's answer to a manifest.
func optionsFor(t *testing.T, manifestText, answer string) rules.Options {
	t.Helper()
	found := slices.IndexFunc(unemulatedChanges, func(change unemulated) bool {
		return live.emulates && live.options.Version < change.since && change.sign.MatchString(manifestText+answer)
	})
	if found < 0 {
		return live.options
	}
	change := unemulatedChanges[found]
	t.Logf("compared as %s, because emulation does not undo that %s", change.since, change.what)
	options := live.options
	options.Version = change.since
	return options
}
