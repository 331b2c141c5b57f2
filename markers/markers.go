package markers

import (
	"sigs.k8s.io/controller-tools/pkg/markers"
)

// OptionsName is the marker's name, without the + and the arguments.
const OptionsName = "cozystack:options"

// Options makes a string field a dropdown. It is repeatable, on a field or a type. Where two name
// the same field, the outermost wins.
type Options struct {
	// Source names the Option object that holds the choices. It is a DNS subdomain name.
	Source string
	// Path leads from what the marker sits on to the field. On a list or map of strings, it means the elements.
	Path string `marker:",optional"`
}

// Help returns what controller-gen -w prints.
func (Options) Help() *markers.DefinitionHelp {
	return &markers.DefinitionHelp{
		Category: "Cozystack options",
		DetailedHelp: markers.DetailedHelp{
			Summary: "makes a string field a dropdown, through the CRD's options.cozystack.io annotations.",
			Details: "It is repeatable, on a field or a type. Where two name the same field, the outermost wins.",
		},
		FieldHelp: map[string]markers.DetailedHelp{
			"Source": {Summary: "names the Option object that holds the choices."},
			"Path": {
				Summary: "leads from what the marker sits on to the field.",
				Details: "[] steps into a list's items and * into a map's values, as in nodeGroups.*.gpus[].name.",
			},
		},
	}
}

// Register adds the marker, for fields and for types, with its help.
func Register(into *markers.Registry) error {
	for _, target := range []markers.TargetType{markers.DescribesField, markers.DescribesType} {
		definition, err := markers.MakeDefinition(OptionsName, target, Options{})
		if err != nil {
			return err
		}
		if err := into.Register(definition); err != nil {
			return err
		}
		into.AddHelp(definition, Options{}.Help())
	}
	return nil
}
