package kustomize

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/cozystack/crdgate/internal/manifest"
)

// input is what a built object starts from: an object in a file, or the entry of a generator.
type input struct {
	manifest.Spot
	// location is the path in the source of the file or, for a generator, of its folder.
	location    string
	isGenerator bool
	// isEncrypted is set for a generator that reads a file which SOPS has encrypted.
	isEncrypted bool
	kind        string
	// names are all that it has on the way through the layers, and namespace the last that it is put in.
	names     []string
	namespace string
}

func inputOf(object *manifest.Object, location string) *input {
	return &input{
		Spot: manifest.Spot{Object: object}, location: location,
		kind: object.Kind(), names: []string{object.Name()}, namespace: object.Text("metadata", "namespace"),
	}
}

func (in *input) lastName() string {
	return in.names[len(in.names)-1]
}

func (s *survey) readGenerators(l layer) {
	for i, each := range l.parsed.ConfigMapGenerator {
		s.readGenerator(l, "ConfigMap", manifest.Keys("configMapGenerator").Index(i), each.GeneratorArgs)
	}
	for i, each := range l.parsed.SecretGenerator {
		s.readGenerator(l, "Secret", manifest.Keys("secretGenerator").Index(i), each.GeneratorArgs)
	}
}

var encryptedVariable = regexp.MustCompile(`(?m)^[\w.-]+=ENC\[.*$`)

func (s *survey) readGenerator(l layer, kind string, at manifest.Path, arguments types.GeneratorArgs) {
	if l.written.Object == nil {
		return
	}
	in := &input{
		Spot: manifest.Spot{Object: l.written.Object, Path: at}, location: l.folder, isGenerator: true,
		kind: kind, names: []string{arguments.Name}, namespace: arguments.Namespace,
	}
	s.inputs = append(s.inputs, in)
	for _, name := range generatorFiles(arguments) {
		location := path.Join(l.folder, name)
		data, _ := s.files.ReadFile(mounted(location)) // The build reports one that cannot be read.
		if !bytes.Contains(data, []byte("ENC[AES256_GCM,")) {
			continue
		}
		in.isEncrypted = true
		if slices.Contains(arguments.EnvSources, name) {
			// Decrypting takes out what SOPS has added, which would be keys that two such files share.
			variables := slices.DeleteFunc(encryptedVariable.FindAll(data, -1), func(line []byte) bool {
				return bytes.HasPrefix(line, []byte("sops_"))
			})
			s.files.overlay[location] = bytes.Join(variables, []byte("\n"))
		}
	}
}

func generatorFiles(arguments types.GeneratorArgs) []string {
	names := slices.Clone(arguments.EnvSources)
	for _, source := range arguments.FileSources {
		names = append(names, sourcePath(source))
	}
	return names
}

// sourcePath returns the path in a generator's [KEY=]PATH.
func sourcePath(source string) string {
	if _, name, hasKey := strings.Cut(source, "="); hasKey {
		return name
	}
	return source
}

// objectOf takes the origin annotation off a resource, and returns it as an object that knows its origin.
func (s *survey) objectOf(built *resource.Resource) (*manifest.Object, *origin, error) {
	annotation, err := built.GetOrigin()
	if err != nil {
		return nil, nil, err
	}
	if err := built.SetOrigin(nil); err != nil {
		return nil, nil, err
	}
	value, err := valueOf(built)
	if err != nil {
		return nil, nil, err
	}
	object := &manifest.Object{Value: value}
	from := &origin{built: value, index: s.inputIndex(object, annotation), edits: s.edits}
	if from.index >= 0 {
		from.input = s.inputs[from.index]
	} else {
		from.input = s.unknownInput(object)
	}
	object.Document = from.input.Object.Document
	object.Root = slices.Concat(from.input.Object.Root, from.input.Path)
	object.Origin = from
	return object, from, nil
}

// inputIndex finds the input that is most like a built object, or returns -1.
// If a patch has replaced all annotations, the origin is missing, or names the transformer.
func (s *survey) inputIndex(built *manifest.Object, annotation *resource.Origin) int {
	location := ""
	if annotation != nil && annotation.Path != "" {
		location = path.Join(s.folder, annotation.Path)
	} else if annotation != nil && strings.HasSuffix(annotation.ConfiguredBy.Kind, "Generator") {
		location = path.Join(s.folder, path.Dir(annotation.ConfiguredIn))
	}
	kind, name, namespace := built.Kind(), built.Name(), built.Text("metadata", "namespace")
	best, bestScore := -1, 0
	for i, in := range s.inputs {
		if in.location != location && (location != "" || in.kind != kind) {
			continue
		}
		isHashed := in.isGenerator && strings.HasPrefix(name, in.lastName()) && len(name) == len(in.lastName())+hashLength
		signs := []bool{
			in.kind == kind, isHashed || in.lastName() == name, slices.Contains(in.names, name),
			in.Key("apiVersion").Text() == built.APIVersion(), in.namespace == namespace,
		}
		// Each sign outweighs all that follow it.
		score := 1
		for _, holds := range signs {
			score *= 2
			if holds {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// hashLength is that of the suffix of a generated name, with its dash.
const hashLength = 11

// unknownInput stands for the input of an object that a plugin's configuration has made, or that only kustomize can read.
func (s *survey) unknownInput(built *manifest.Object) *input {
	in := &input{Spot: s.flux.Key("path"), isGenerator: true, kind: built.Kind(), names: []string{built.Name()}}
	if in.Object != nil {
		return in
	}
	place := s.files.source.PlaceOf(s.folder)
	if len(s.kustomizations) > 0 {
		place = s.kustomizations[0].place
	}
	blank, _ := (&manifest.File{Name: place.Name, Revision: place.Revision, Text: "{}"}).Objects()
	in.Spot = manifest.Spot{Object: blank[0]}
	return in
}
