package worker

import (
	"maps"
	"slices"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
)

var sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)

func libraryCopy(value any) (any, error) {
	return sprigFunctions()["mustDeepCopy"].(func(any) (any, error))(value)
}

// copyFunctions replaces sprig's deepCopy, which walks every byte of the chart's files when a template copies its context.
func copyFunctions() template.FuncMap {
	deepCopy := func(value any) (any, error) {
		switch value.(type) {
		case map[string]any, common.Values, []any:
			return copyChangeable(value), nil
		}
		return libraryCopy(value)
	}
	return template.FuncMap{"deepCopy": deepCopy, "mustDeepCopy": deepCopy}
}

// copyChangeable copies the maps and lists that a template can change, and shares the rest.
func copyChangeable(value any) any {
	switch value := value.(type) {
	case common.Values:
		return common.Values(copyEntries(value))
	case map[string]any:
		return copyEntries(value)
	case map[string]string:
		return maps.Clone(value)
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			items[i] = copyChangeable(item)
		}
		return items
	}
	return value
}

func copyEntries(entries map[string]any) map[string]any {
	copied := maps.Clone(entries)
	for key, item := range copied {
		copied[key] = copyChangeable(item)
	}
	return copied
}
