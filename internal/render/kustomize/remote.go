package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"

	"net/url"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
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

// mountRemote lays the remote entries of a layer that are to be had into the source, and has the layer name them there.
// It reports whether there are any.
func (s *survey) mountRemote(l *layer) (isChanged bool) {
	if s.request.Remote == nil {
		return false
	}
	k := l.parsed
	for _, name := range slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators, loadedFiles(k)) {
		if isInline(name) || !isRemoteBase(name) {
			continue
		}
		files, within := s.request.Remote(name)
		if files == nil {
			continue
		}
		at := fmt.Sprintf(".remote/%.8x", sha256.Sum256([]byte(name)))
		s.files.source, _ = s.files.source.Mount(at, files, "")   // A root is always there.
		local, _ := filepath.Rel(l.folder, path.Join(at, within)) // Both start at the root.
		l.parsed = renamed(l.parsed, name, filepath.ToSlash(local))
		isChanged = true
	}
	return isChanged
}

// renamed replaces a path wherever it stands, also after the key of a generator's file.
func renamed(k types.Kustomization, old, replacement string) (changed types.Kustomization) {
	encode := func(value any) string {
		text, _ := json.Marshal(value) // It has just been decoded.
		return string(text)
	}
	from, to := encode(old), encode(replacement)
	text := strings.NewReplacer(from, to, "="+from[1:], "="+to[1:]).Replace(encode(k))
	_ = json.Unmarshal([]byte(text), &changed) // Only strings have changed.
	return changed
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
	unavailable := len(s.unavailable)
	s.readResource(l, entry)
	if len(s.unavailable) > unavailable {
		s.unavailable = append(s.unavailable, l.owner) // It may change any object.
	}
	s.inputs, s.edits = s.inputs[:inputs], s.edits[:edits]
}
