package generate

import (
	"encoding/json"
	"io"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/genall/help"
	"sigs.k8s.io/controller-tools/pkg/genall/help/pretty"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/cozystack/crdgate/generator"
	"github.com/cozystack/crdgate/markers"
)

// optionRegistry knows the words of the command line. controller-gen keeps its own in package main.
func optionRegistry() *ctmarkers.Registry {
	registry := &ctmarkers.Registry{}
	utilruntime.Must(genall.RegisterOptionsMarkers(registry))
	prefixes := []string{"output:"}
	for name, stock := range map[string]genall.Generator{
		"applyconfiguration": applyconfiguration.Generator{},
		"crd":                crd.Generator{},
		"object":             deepcopy.Generator{},
		"rbac":               rbac.Generator{},
		"schemapatch":        schemapatcher.Generator{},
		"webhook":            webhook.Generator{},
	} {
		define(registry, name, stock)
		prefixes = append(prefixes, "output:"+name+":")
	}
	define(registry, "options", generator.Generator{})
	for _, prefix := range prefixes {
		define(registry, prefix+"artifacts", genall.OutputArtifacts{})
		define(registry, prefix+"dir", genall.OutputToDirectory(""))
		define(registry, prefix+"none", genall.OutputToNothing)
		define(registry, prefix+"stdout", genall.OutputToStdout)
	}
	return registry
}

func define[T any](registry *ctmarkers.Registry, name string, option T) {
	definition := ctmarkers.Must(ctmarkers.MakeDefinition(name, ctmarkers.DescribesPackage, option))
	utilruntime.Must(registry.Register(definition))
	if documented, ok := any(option).(genall.HasHelp); ok {
		registry.AddHelp(definition, documented.Help())
	}
}

// markerRegistry holds the markers of the named generators, and ours.
func markerRegistry(rawOptions []string) (*ctmarkers.Registry, error) {
	registry, err := genall.RegistryFromOptions(optionRegistry(), joinOptions(rawOptions))
	if err != nil {
		return nil, err
	}
	return registry, markers.Register(registry)
}

// The levels of -w and -h.
const (
	summaryLevel = 1
	fullLevel    = 3
	jsonLevel    = 4
)

func printHelp(jsonOut, textOut io.Writer, level int, registry *ctmarkers.Registry, order help.SortGroup) error {
	categories := help.ByCategory(registry, order)
	if level >= jsonLevel {
		return json.NewEncoder(jsonOut).Encode(categories)
	}
	for _, category := range categories {
		if category.Category == "" {
			continue
		}
		section := pretty.MarkersDetails(level == fullLevel, category.Category, category.Markers)
		if level == summaryLevel {
			section = pretty.MarkersSummary(category.Category, category.Markers)
		}
		if err := section.Write(textOut); err != nil {
			return err
		}
	}
	return nil
}
