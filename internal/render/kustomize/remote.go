package kustomize

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/cozystack/crdgate/internal/manifest"
)

// noteRemoteFile reports whether kustomize would download a path that it loads.
func (s *survey) noteRemoteFile(name string) bool {
	address, err := url.Parse(name)
	isRemote := err == nil && (address.Scheme == "http" || address.Scheme == "https")
	if isRemote {
		s.addRemote(name)
	}
	return isRemote
}

// noteRemoteBase reports whether kustomize would download or clone a resource or a component.
func (s *survey) noteRemoteBase(name string) bool {
	// An origin is the only public way to kustomize's parser of git addresses, which logs a warning about git::.
	if strings.HasPrefix(strings.ToLower(name), "git::") || new(resource.Origin).Append(name).Repo != "" {
		s.addRemote(name)
		return true
	}
	return s.noteRemoteFile(name)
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
		if _, err := parseResources([]byte(each)); err != nil {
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

// readPlugin looks for addresses in an entry of generators, transformers or validators, which may configure a built-in one.
func (s *survey) readPlugin(l layer, entry string) {
	// kustomize takes as a path whatever does not parse.
	if configurations, err := parseResources([]byte(entry)); err == nil {
		s.noteRemoteInResources(configurations)
		return
	}
	// What it holds is configuration, and not among the inputs.
	inputs, edits := len(s.inputs), len(s.edits)
	files := len(s.resources)
	s.readResource(l, entry)
	s.inputs, s.edits = s.inputs[:inputs], s.edits[:edits]
	if len(s.remote)+len(s.refusals) > 0 {
		return
	}
	for _, file := range s.resources[files:] {
		s.noteRemoteInText(file.data)
	}
	if folder := path.Join(l.folder, entry); s.files.IsDir(mounted(folder)) && len(s.remote) == 0 {
		// A patch in there may put the address in. If this fails, so will the build.
		configurations, _ := s.run(folder)
		s.noteRemoteInResources(configurations)
	}
}

// noteRemoteInText reads as kustomize does. What does not parse, kustomize does not use either.
func (s *survey) noteRemoteInText(text []byte) {
	configurations, _ := parseResources(text)
	s.noteRemoteInResources(configurations)
}

func (s *survey) noteRemoteInResources(configurations []*resource.Resource) {
	for _, configuration := range configurations {
		value, _ := valueOf(configuration) // Nor does it use one that has no JSON form.
		s.noteRemoteInPlugin(value)
	}
}

var pathKeys = []string{"path", "paths", "files", "envs", "env", "targetfilepath"}

func (s *survey) noteRemoteInPlugin(configuration map[string]any) {
	if configuration["apiVersion"] != "builtin" {
		return
	}
	for _, at := range (manifest.Path{}).Descendants(configuration) {
		value, _ := at.Get(configuration)
		// kustomize reads the keys in any case.
		if text, isString := value.(string); isString && slices.Contains(pathKeys, strings.ToLower(at.LastKey())) {
			s.noteRemoteFile(text)
			s.noteRemoteFile(sourcePath(text))
		}
	}
}

func parseResources(text []byte) (resources []*resource.Resource, err error) {
	defer func() {
		if recover() != nil {
			err = errNoObject
		}
	}()
	return provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
}
