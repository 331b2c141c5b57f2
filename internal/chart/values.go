package chart

import (
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/cozystack/crdgate/internal/source"
)

// Values merges values in the order that Helm does. Helm's own helper would also fetch URLs.
func Values(files []source.File, setJSON, set, setString []string) (map[string]any, error) {
	values := map[string]any{}
	for _, input := range files {
		file, err := input.Read()
		if err != nil {
			return nil, err
		}
		loaded, err := loader.LoadValues(strings.NewReader(file.Text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		values = loader.MergeMaps(values, loaded)
	}
	for _, flag := range []struct {
		name        string
		assignments []string
		parse       func(string, map[string]any) error
	}{{"--set-json", setJSON, strvals.ParseJSON}, {"--set", set, strvals.ParseInto}, {"--set-string", setString, strvals.ParseIntoString}} {
		for _, assignment := range flag.assignments {
			if err := flag.parse(assignment, values); err != nil {
				return nil, fmt.Errorf("%s %s: %w", flag.name, assignment, err)
			}
		}
	}
	return values, nil
}
