package helm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/cli/values"
	"helm.sh/helm/v4/pkg/getter"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// ValueFlags are the ways in which Helm's command line gives values.
type ValueFlags = values.Options

// MergeValues merges values as Helm does, except that it fetches no URL.
func MergeValues(flags ValueFlags) (map[string]any, error) {
	for _, path := range flags.ValueFiles {
		if err := checkValuesFile(path); err != nil {
			return nil, source.Unreadable(path, err)
		}
	}
	merged, err := flags.MergeValues(getter.Providers{})
	if err != nil && strings.Contains(err.Error(), "failed to parse") {
		err = fmt.Errorf("%w; Helm reads a values file only as YAML in UTF-8", err)
	}
	return merged, err
}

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
