package generate

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/cozystack/crdgate/generator"
	"github.com/cozystack/crdgate/internal/atomicfile"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/generate/output"
	"github.com/cozystack/crdgate/internal/source"
)

// generate runs the generators into one batch, so that an error in any leaves all files as they were.
func generate(runtime *genall.Runtime, settings *config.Config) error {
	if err := takeSources(runtime, settings); err != nil {
		return err
	}
	if err := addPlugin(runtime); err != nil {
		return err
	}
	var batch atomicfile.Batch
	var outputs []*output.Staged
	var staged, direct genall.Generators
	rules := genall.OutputRules{Default: runtime.OutputRules.Default, ByGenerator: map[*genall.Generator]genall.OutputRule{}}
	for _, each := range runtime.Generators {
		// This one writes through gengo and not through an output rule, so it waits for the commit.
		if stock, writesItself := (*each).(applyconfiguration.Generator); writesItself {
			stock.OmitToolVersion = new(true) // Its header then names controller-gen, not this program.
			*each = stock
			direct = append(direct, each)
			continue
		}
		rule := &output.Staged{Rule: runtime.OutputRules.ForGenerator(each), Batch: &batch}
		rules.ByGenerator[each] = rule
		outputs = append(outputs, rule)
		staged = append(staged, each)
	}
	runtime.OutputRules = rules
	if err := runOnly(runtime, staged); err != nil {
		return fmt.Errorf("%w; no file was written", err)
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	for _, rule := range outputs {
		if err := rule.Flush(); err != nil {
			return err
		}
	}
	return runOnly(runtime, direct)
}

func runOnly(runtime *genall.Runtime, generators genall.Generators) error {
	if len(generators) == 0 {
		return nil
	}
	runtime.Generators = generators
	failed := runtime.Run()
	if failed {
		return errors.New("not all generators ran successfully")
	}
	return nil
}

// takeSources adds the plugin beside "crd", and gives it the sources of the configuration if it has none.
func takeSources(runtime *genall.Runtime, settings *config.Config) error {
	stock, index := indexOf[crd.Generator](runtime.Generators), indexOf[generator.Generator](runtime.Generators)
	if stock < 0 && index < 0 {
		return nil
	}
	if index < 0 {
		index = len(runtime.Generators)
		runtime.Generators = append(runtime.Generators, new(genall.Generator(generator.Generator{})))
	}
	plugin := (*runtime.Generators[index]).(generator.Generator)
	if len(plugin.Sources) > 0 {
		return nil
	}
	sources, err := config.AllSources(settings.Sources, settings.SourcesFrom, source.Finder{})
	plugin.Sources = sources
	*runtime.Generators[index] = plugin
	return err
}

// addPlugin folds "options" into "crd", which keeps its place and its output rule.
func addPlugin(runtime *genall.Runtime) error {
	stock, plugin := indexOf[crd.Generator](runtime.Generators), indexOf[generator.Generator](runtime.Generators)
	if stock < 0 {
		return nil
	}
	settings := (*runtime.Generators[plugin]).(generator.Generator)
	*runtime.Generators[stock] = settings.WithCRD((*runtime.Generators[stock]).(crd.Generator))
	runtime.Generators = slices.Delete(runtime.Generators, plugin, plugin+1)
	return settings.RegisterMarkers(runtime.Collector.Registry)
}

func indexOf[G genall.Generator](generators genall.Generators) int {
	return slices.IndexFunc(generators, func(each *genall.Generator) bool {
		_, matches := (*each).(G)
		return matches
	})
}
