package kustomize

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/cozystack/crdgate/internal/manifest"
)

// input is what a built object starts from: an object in a file, or the entry of a generator.
type input struct {
	manifest.Spot
	isGenerator bool
	kind        string
	// names are all that it has on the way through the layers, and namespace the last that it is put in.
	names     []string
	namespace string
}

func inputOf(object *manifest.Object) *input {
	return &input{
		Spot: manifest.Spot{Object: object},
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

var (
	encryptedVariable = regexp.MustCompile(`(?m)^[\w.-]+=ENC\[.*$`)
	nameWithExtension = regexp.MustCompile(`^[\w./-]*\.[a-z]{2,10}$`)
)

func (s *survey) readGenerator(l layer, kind string, at manifest.Path, arguments types.GeneratorArgs) {
	if l.written.Object == nil {
		return
	}
	in := &input{
		Spot: manifest.Spot{Object: l.written.Object, Path: at}, isGenerator: true,
		kind: kind, names: []string{arguments.Name}, namespace: arguments.Namespace,
	}
	s.inputs = append(s.inputs, in)
	if kind == "Secret" {
		for _, literal := range arguments.LiteralSources {
			s.generatedSecrets = append(s.generatedSecrets, strings.Trim(sourcePath(literal), `"'`))
		}
	}
	for _, name := range generatorFiles(arguments) {
		location := path.Join(l.folder, name)
		data, err := s.files.read(location)
		switch {
		case kind != "Secret":
		case err == nil:
			s.generatedSecrets = append(s.generatedSecrets, string(data))
			s.generatedSecrets = append(s.generatedSecrets, manifest.PartsOf(string(data))...)
		case !nameWithExtension.MatchString(name):
			// The build reports it. It may be a literal in the wrong list.
			s.generatedSecrets = append(s.generatedSecrets, name)
		}
		if !bytes.Contains(data, []byte("ENC[AES256_GCM,")) {
			continue
		}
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
