package flux

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/fluxcd/pkg/chartutil"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

func (c *chart) read(name string) (artifact.File, error) {
	return pack.Files(c.files).Read(name)
}

// useValuesFiles puts the merged files in the place of values.yaml, which then counts only if it is one of them.
func (c *chart) useValuesFiles(spec sourcev1.HelmChartSpec, read func(path string) (artifact.File, error)) error {
	if len(spec.ValuesFiles) == 0 {
		return nil
	}
	if _, err := c.read("values.yaml"); err != nil {
		return errors.New("valuesFiles replaces the chart's values.yaml, and it has none")
	}
	c.hasValuesFiles = true
	merged := artifact.File{Path: "values.yaml", Place: c.place.Join("values.yaml")}
	values := map[string]any{}
	for _, name := range spec.ValuesFiles {
		file, err := read(path.Clean("./" + name))
		if err != nil && spec.IgnoreMissingValuesFiles {
			continue
		} else if err != nil {
			return fmt.Errorf("there is no values file %s", name)
		}
		own, err := common.ReadValues(file.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		values = chartutil.MergeMaps(values, own)
	}
	merged.Data, _ = yaml.Marshal(values) // It has just been decoded.
	c.files = append(slices.DeleteFunc(c.files, func(file artifact.File) bool { return file.Path == merged.Path }), merged)
	return nil
}
