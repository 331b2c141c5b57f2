package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/application"
	"github.com/cozystack/crdgate/internal/generate/migrate"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

func (a *app) optionsCommand() *cobra.Command {
	command := group("options", "List, graft or migrate the dropdown annotations", `  crdgate options list config/crd/bases
  crdgate options migrate --format source definitions`)
	command.AddCommand(a.listCommand(), a.graftCommand(), a.migrateCommand())
	return command
}

// foundCRD is a CRD that the options commands work on.
type foundCRD struct {
	*manifest.Object
	file *source.File
}

// readCRDs returns the wanted objects in input order. Files that do not parse come back as mistakes, and
// inputs that cannot be read as the error.
func (a *app) readCRDs(
	ctx context.Context, finder source.Finder, paths []string, isWanted func(*manifest.Object) bool,
) (crds []foundCRD, mistakes []error, err error) {
	sources, errs := finder.Find(paths)
	sources = slices.DeleteFunc(sources, func(file source.File) bool {
		isOutside := source.LeadsOutside(file.Name)
		if isOutside {
			errs = append(errs, fmt.Errorf("%s is not read: %s; name the link's target instead", file.Name, outsideReason))
		}
		return isOutside
	})
	pick := func(object *manifest.Object, file *source.File) (foundCRD, bool) {
		return foundCRD{object, file}, isWanted(object)
	}
	crds, result := source.Collect(ctx, source.Scan{}, sources, pick)
	result = result.Sorted()
	for _, skip := range result.Skipped {
		if skip.MentionsCRD || skip.Command == "" {
			a.complain(fmt.Errorf("skipped %s (%s)", skip.File, skip.Reason))
		}
	}
	for _, f := range result.Findings {
		mistakes = append(mistakes, fmt.Errorf("%s:%d: %s", f.File, f.Line, f.Message))
	}
	for _, failure := range result.Failures {
		errs = append(errs, errors.New(failure))
	}
	if len(crds)+len(mistakes)+len(errs) == 0 {
		errs = append(errs, errors.New("found no CRD"))
	}
	return crds, mistakes, errors.Join(errs...)
}

// fail reports mistakes in the input, which make the exit status 1.
func (a *app) fail(mistakes ...error) {
	if err := errors.Join(mistakes...); err != nil {
		a.complain(err)
		a.status = statusFailed
	}
}

type listedOption struct {
	CRD    string `json:"crd"`
	Path   string `json:"path"`
	Source string `json:"source"`
	File   string `json:"file"`
}

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list PATH...",
		Short: "Print each dropdown's CRD or application, path and source",
		Example: `  crdgate options list config/crd/bases
  kubectl get crd -o json | crdgate options list -o json -`,
		Args: needPaths,
	}
	output := command.Flags().StringP("output", "o", "table", "format: table, json")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if !slices.Contains([]string{"table", "text", "json"}, *output) {
			return fmt.Errorf("unknown output format %q: use table or json", *output)
		}
		hasDropdowns := func(object *manifest.Object) bool { return object.IsCRD() || object.IsApplication() }
		crds, mistakes, err := a.readCRDs(command.Context(), source.Finder{Stdin: a.stdin}, paths, hasDropdowns)
		a.fail(mistakes...)
		listed := []listedOption{}
		for _, crd := range crds {
			if crd.IsApplication() {
				listed = append(listed, a.listApplication(crd.Object)...)
				continue
			}
			fields, err := options.Parse(crd.Annotations())
			if err != nil {
				a.fail(fmt.Errorf("%s: %s: %w", crd.FileName(), crd.Name(), err))
			}
			if migrate.IsDue(crd.Object) {
				a.complain(fmt.Errorf("%s has %s in its schema, which is not listed; run: crdgate options migrate %s",
					crd.Name(), options.SchemaKey, suggest.Argument(crd.FileName())))
			}
			for _, field := range fields {
				listed = append(listed, listedOption{crd.Name(), field.Path.String(), field.Source, crd.FileName()})
			}
		}
		if *output == "json" {
			return errors.Join(err, report.JSON(a.stdout, map[string][]listedOption{"options": listed}))
		}
		return errors.Join(err, writeOptionsTable(a.stdout, listed))
	}
	return command
}

// listApplication names an application as its kind is known to kubectl.
func (a *app) listApplication(object *manifest.Object) (listed []listedOption) {
	schema := application.Read(object)
	for _, mistake := range schema.Unreadable() {
		a.fail(fmt.Errorf("%s:%d: %s", mistake.File, mistake.Line, mistake.Message))
	}
	for _, dropdown := range schema.Dropdowns() {
		listed = append(listed, listedOption{schema.Resource(), dropdown.Path.String(), dropdown.Source, object.FileName()})
	}
	return listed
}

func writeOptionsTable(w io.Writer, listed []listedOption) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CRD\tPATH\tSOURCE")
	for _, row := range listed {
		fmt.Fprintf(table, "%s\t%s\t%s\n", report.Printable(row.CRD), report.Printable(row.Path), report.Printable(row.Source))
	}
	return table.Flush()
}

func (a *app) graftCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "graft PATH...",
		Short: "Print the storage version's schema with x-cozystack-options put back",
		Long: `Print the storage version's schema with x-cozystack-options put back, for a form renderer.

Several CRDs give one document each, in the order of the input.`,
		Example: `  crdgate options graft -o yaml config/crd/bases/example.com_plans.yaml
  kubectl get crd -o json | crdgate options graft --crd plans.example.com -`,
		Args: needPaths,
	}
	output := command.Flags().StringP("output", "o", "json", "format: json, yaml")
	only := command.Flags().String("crd", "", "print only the CRD of this name")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if *output != "json" && *output != "yaml" {
			return fmt.Errorf("unknown output format %q: use json or yaml", *output)
		}
		crds, mistakes, err := a.readCRDs(command.Context(), source.Finder{Stdin: a.stdin}, paths, (*manifest.Object).IsCRD)
		a.fail(mistakes...)
		crds = slices.DeleteFunc(crds, func(crd foundCRD) bool { return *only != "" && crd.Name() != *only })
		if len(crds) == 0 && err == nil && *only != "" {
			return fmt.Errorf("found no CRD named %q", *only)
		}
		for _, found := range crds {
			crd, mistake := decode.Defaulted(found.Object)
			if mistake != nil {
				a.fail(mistake)
			} else if err := a.printGrafted(crd, *output); err != nil {
				return err
			}
		}
		return err
	}
	return command
}

func (a *app) printGrafted(crd *apiextensionsv1.CustomResourceDefinition, format string) error {
	schema, err := options.Graft(crd)
	if err != nil {
		a.fail(err)
		return nil
	}
	if format == "json" {
		return report.JSON(a.stdout, schema)
	}
	text, err := yaml.Marshal(schema)
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "---\n# %s\n%s", report.Printable(crd.Name), text)
	}
	return err
}
