package profile

import (
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// Flags are the arguments of one of Flux's controllers. They are nil if they are not known.
type Flags []string

type parsedFlags struct {
	Lockdown
	gates []string
}

func (f Flags) parse() (parsed parsedFlags) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.ParseErrorsAllowlist.UnknownFlags = true
	set.BoolVar(&parsed.NoCrossNamespaceRefs, "no-cross-namespace-refs", false, "")
	set.BoolVar(&parsed.NoRemoteBases, "no-remote-bases", false, "")
	set.StringVar(&parsed.DefaultAccount, "default-service-account", "", "")
	set.StringSliceVar(&parsed.gates, "feature-gates", nil, "")
	_ = set.Parse(f) // A value may be a variable that is not known. The flags before it still count.
	return parsed
}

// gate returns the last value that the flags give a feature gate, or else its default.
func (f Flags) gate(name string, isOn bool) bool {
	for _, setting := range f.parse().gates {
		key, value, _ := strings.Cut(setting, "=")
		if given, err := strconv.ParseBool(strings.TrimSpace(value)); err == nil && strings.TrimSpace(key) == name {
			isOn = given
		}
	}
	return isOn
}

func (f Flags) lockdown() Lockdown {
	lockdown := f.parse().Lockdown
	// Whoever has such artifacts is taken to have switched the gate on, unless the flags show otherwise.
	lockdown.NoExternalArtifacts = !f.gate("ExternalArtifact", f == nil)
	return lockdown
}
