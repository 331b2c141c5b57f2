package helm

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	helmvalues "helm.sh/helm/v4/pkg/cli/values"
	"helm.sh/helm/v4/pkg/getter"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// ValueFlags are the ways in which Helm's command line gives values.
type ValueFlags = helmvalues.Options

// Values are those of a release.
type Values struct {
	Given map[string]any
	// Twin has others in the place of the secret ones, or is nil if there are none.
	Twin map[string]any
	// UnknownTwin is the same for the values that are not known.
	UnknownTwin map[string]any
	// Certain is set if a source that is not known may add or change any value but these.
	Certain map[string]any
}

// Digest is the same for equal values.
func (v Values) Digest() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(v) // They were decoded from JSON or YAML.
	return hex.EncodeToString(hash.Sum(nil))
}

// MergeValues merges values as Helm does, except that it fetches no URL. Those of a file that a link brings from outside
// the repository are secret.
func MergeValues(flags ValueFlags) (values Values, err error) {
	var outside map[string]any
	for _, path := range flags.ValueFiles {
		if !source.LeadsOutside(path) || source.CheckRegular(path) != nil {
			continue
		}
		own, err := mergeValues(ValueFlags{ValueFiles: []string{path}})
		if err != nil {
			return values, fmt.Errorf("%s is a symbolic link out of the repository, and what it leads to is no file of values", path)
		}
		outside = loader.MergeMaps(outside, manifest.Scramble(own).(map[string]any))
	}
	values.Given, err = mergeValues(flags)
	if outside != nil {
		values.Twin = loader.MergeMaps(values.Given, outside)
	}
	return values, err
}

func mergeValues(flags ValueFlags) (map[string]any, error) {
	for _, path := range flags.ValueFiles {
		if err := checkValuesFile(path); err != nil {
			return nil, source.Unreadable(path, err)
		}
	}
	if err := checkAssignments(flags); err != nil {
		return nil, err
	}
	merged, err := flags.MergeValues(getter.Providers{})
	switch {
	case err == nil:
	case strings.HasPrefix(err.Error(), "failed parsing --set"):
		err = errors.New("one --set gives a key a single value, and another, or a values file, a map or a list")
	case strings.Contains(err.Error(), "failed to parse"):
		err = fmt.Errorf("%w; Helm reads a values file only as YAML in UTF-8", err)
	}
	return merged, err
}

// checkAssignments says which flag is malformed. Helm's own message would quote its value, which may be a password.
func checkAssignments(flags ValueFlags) error {
	const keyAndValue = `write key=value, and a comma in the value as \,`
	for _, flag := range []struct {
		name, form string
		given      []string
		alone      func([]string) ValueFlags
	}{
		{"--set", keyAndValue, flags.Values, func(one []string) ValueFlags { return ValueFlags{Values: one} }},
		{"--set-string", keyAndValue, flags.StringValues, func(one []string) ValueFlags { return ValueFlags{StringValues: one} }},
		{"--set-json", "write key=JSON", flags.JSONValues, func(one []string) ValueFlags { return ValueFlags{JSONValues: one} }},
	} {
		for i, assignment := range flag.given {
			alone := flag.alone([]string{assignment})
			if _, err := alone.MergeValues(getter.Providers{}); err == nil {
				continue
			}
			which := fmt.Sprintf("%s number %d", flag.name, i+1)
			if key := assignedKey.FindStringSubmatch(assignment); key != nil {
				which = flag.name + " " + key[1] + "=..."
			}
			return fmt.Errorf("%s is malformed; %s", which, flag.form)
		}
	}
	return nil
}

// assignedKey needs a character after the sign, so as not to take base64 with its padding for a key.
var assignedKey = regexp.MustCompile(`^([\w.\[\]-]+)=[^=]`)

// checkValuesFile keeps Helm, which has no limit, from reading without end.
func checkValuesFile(path string) error {
	if path == "-" || path == os.DevNull {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder, and Helm takes only a file of values")
	case info.Mode()&fs.ModeDevice != 0:
		return errors.New("it is a device")
	case info.Size() > manifest.MaxFileBytes:
		return fmt.Errorf("it is %w", manifest.ErrFileTooLarge)
	}
	return nil
}
