package kustomize

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
)

// readRoot surveys the folder to build, and lays the kustomization that Flux makes for it over the source.
func (s *survey) readRoot() {
	name, isWritten := s.kustomizationIn(s.folder)
	root := layer{folder: s.folder, flux: s.flux}
	var data []byte
	if isWritten {
		file := s.read(path.Join(s.folder, name))
		root.written = file.top()
		data = file.data
		s.kustomizations = append(s.kustomizations, file)
	} else {
		name = konfig.DefaultKustomizationFileName()
	}
	if len(s.refusals) > 0 {
		return
	}
	var err error
	if s.flux.Object != nil || !isWritten {
		data, err = s.generate(data, isWritten)
	}
	if err == nil {
		err = root.parsed.Unmarshal(data)
	}
	if err == nil {
		s.files.overlay[path.Join(s.folder, name)], err = withOrigins(root.parsed)
	}
	if err != nil {
		s.refusals = s.explain(err)
		return
	}
	s.readLayer(root, 0)
}

func withOrigins(kustomization types.Kustomization) ([]byte, error) {
	kustomization.BuildMetadata = append(slices.Clone(kustomization.BuildMetadata), types.OriginAnnotations)
	return yaml.Marshal(kustomization)
}

// generate runs Flux's generator. That reads only from disk, so it gets a temporary folder with as much as it looks at.
func (s *survey) generate(written []byte, isWritten bool) (generated []byte, err error) {
	temporary, err := os.MkdirTemp("", "crdgate-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temporary)) }()
	if isWritten {
		err = os.WriteFile(filepath.Join(temporary, konfig.DefaultKustomizationFileName()), written, 0o600)
	} else {
		err = s.writeNames(temporary)
	}
	if err != nil {
		return nil, err
	}
	generated, _, _, err = fluxkustomize.NewGenerator("", s.settings()).GenerateManifest(temporary)
	return generated, err
}

// writeNames makes an empty file for each that the generator would list. The build then finds those that do not parse.
func (s *survey) writeNames(temporary string) error {
	names, err := s.files.source.Paths(s.folder)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !strings.HasSuffix(name, ".yaml") && !strings.HasSuffix(name, ".yml") && path.Base(name) != "Kustomization" {
			continue
		}
		target := filepath.Join(temporary, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, nil, 0o600)); err != nil {
			return fmt.Errorf("cannot list %s in a temporary folder: %w", name, err)
		}
	}
	return nil
}

// settings returns the Flux object as the generator reads it from the API server: without nulls and empty strings.
// The generator cannot see which components are missing, so those that may be are left out here.
func (s *survey) settings() unstructured.Unstructured {
	spec := map[string]any{}
	for _, key := range []string{"targetNamespace", "namePrefix", "nameSuffix", "patches", "images", "buildMetadata"} {
		if value := s.flux.Key(key).Value(); value != nil && value != "" {
			spec[key] = value
		}
	}
	mayBeMissing := s.flux.Key("ignoreMissingComponents").Value() == true
	spec["components"] = valuesOf(slices.DeleteFunc(s.flux.Key("components").Items(), func(component manifest.Spot) bool {
		isLocal := fluxkustomize.IsLocalRelativePath(component.Text())
		return mayBeMissing && isLocal && !s.files.Exists(mounted(path.Join(s.folder, component.Text())))
	}))
	return unstructured.Unstructured{Object: map[string]any{"spec": spec}}
}

func valuesOf(spots []manifest.Spot) []any {
	values := make([]any, len(spots))
	for i, spot := range spots {
		values[i] = spot.Value()
	}
	return values
}
