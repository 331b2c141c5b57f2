package kustomize

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// isURL reports whether kustomize would download a path that it loads.
func isURL(name string) bool {
	address, err := url.Parse(name)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

// isRemoteBase reports whether kustomize would download or clone a resource or a component.
func isRemoteBase(name string) bool {
	// An origin is the only public way to kustomize's parser of git addresses, which logs a warning about git::.
	return strings.HasPrefix(strings.ToLower(name), "git::") || new(resource.Origin).Append(name).Repo != "" || isURL(name)
}

// leaveOutRemote lays a kustomization without its remote bases over the one in a file.
func (s *survey) leaveOutRemote(l *layer, file string) {
	if !s.withoutRemote {
		return
	}
	l.parsed.FixKustomization()
	if slices.ContainsFunc(slices.Concat(l.parsed.Resources, l.parsed.Components), isRemoteBase) {
		l.parsed.Resources = slices.DeleteFunc(l.parsed.Resources, isRemoteBase)
		l.parsed.Components = slices.DeleteFunc(l.parsed.Components, isRemoteBase)
		s.files.overlay[file], _ = yaml.Marshal(l.parsed) // It has just been decoded.
	}
}

var (
	userInfo  = regexp.MustCompile(`://[^/]*@`)
	reference = regexp.MustCompile(`(?:^|&)((?:ref|version)=[^&]*)`)
)

func (s *survey) addRemote(name string) {
	name, query, _ := strings.Cut(userInfo.ReplaceAllString(name, "://"), "?")
	if match := reference.FindStringSubmatch(query); match != nil {
		name += "?" + match[1]
	}
	if !slices.Contains(s.remote, name) {
		s.remote = append(s.remote, name)
	}
}

// loadedFiles returns the paths that kustomize loads for a kustomization, but for resources and plugins.
//
//nolint:staticcheck // Kustomize still loads the deprecated patch fields.
func loadedFiles(k types.Kustomization) []string {
	names := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, each := range slices.Concat(k.Patches, k.PatchesJson6902) {
		names = append(names, each.Path)
	}
	for _, each := range k.PatchesStrategicMerge {
		if !isInline(string(each)) {
			names = append(names, string(each))
		}
	}
	for _, each := range k.Replacements {
		names = append(names, each.Path)
	}
	for _, each := range k.ConfigMapGenerator {
		names = append(names, generatorFiles(each.GeneratorArgs)...)
	}
	for _, each := range k.SecretGenerator {
		names = append(names, generatorFiles(each.GeneratorArgs)...)
	}
	return names
}

// readPlugin reads an entry of generators, transformers or validators. What it holds is configuration, and no input.
func (s *survey) readPlugin(l layer, entry string) {
	if isInline(entry) {
		return
	}
	inputs, edits := len(s.inputs), len(s.edits)
	s.readResource(l, entry)
	s.inputs, s.edits = s.inputs[:inputs], s.edits[:edits]
}
