package kustomize

import (
	"bytes"
	"context"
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

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/scratch"
)

// readRoot surveys the folder to build, and lays the kustomization that Flux makes for it over the source.
// An error is no fault of the files.
func (s *survey) readRoot(ctx context.Context) error {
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
		return nil
	}
	var err error
	if s.flux.Object != nil || !isWritten {
		data, err = s.generate(data, isWritten)
	}
	if _, isScratch := errors.AsType[scratchError](err); isScratch {
		return err
	}
	if err == nil {
		err = root.parsed.Unmarshal(data)
	}
	if options := s.argoSource().Key("kustomize"); err == nil && options.Value() != nil {
		root.flux = options
		data, err = s.editRoot(&root.parsed, options)
	}
	if err != nil {
		s.refusals = s.explain(ctx, err)
		return nil
	}
	s.files.overlay[path.Join(s.folder, name)] = data
	if !isWritten && s.flux.Object != nil {
		s.skipUnlisted(s.folder)
	}
	root.file = path.Join(s.folder, name)
	root.owner = s.folder
	s.readLayer(root, 0)
	return nil
}

// scratchError is a failure of the temporary folder.
type scratchError struct{ error }

// generate runs Flux's generator. That reads only from disk, so it gets a temporary folder with as much as it looks at.
func (s *survey) generate(written []byte, isWritten bool) (generated []byte, err error) {
	contents := map[string][]byte{konfig.DefaultKustomizationFileName(): written}
	if !isWritten {
		if contents, err = s.emptyManifests(); err != nil {
			return nil, err
		}
	}
	temporary, err := scratch.Make()
	if err != nil {
		return nil, scratchError{err}
	}
	defer func() {
		if removeErr := scratch.Remove(temporary); removeErr != nil {
			err = scratchError{removeErr}
		}
	}()
	for name, data := range contents {
		target := filepath.Join(temporary, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, data, 0o600)); err != nil {
			return nil, scratchError{fmt.Errorf("cannot write to a temporary folder: %w", err)}
		}
	}
	generated, _, _, err = fluxkustomize.NewGenerator("", s.settings()).GenerateManifest(temporary)
	return generated, err
}

// emptyManifests has an empty file for each that the generator would list. The build then finds those that do not parse.
func (s *survey) emptyManifests() (map[string][]byte, error) {
	names, err := s.files.source.Paths(s.folder)
	contents := map[string][]byte{}
	for _, name := range names {
		if strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") || path.Base(name) == "Kustomization" {
			contents[name] = nil
		}
	}
	return contents, err
}

// skipUnlisted names what a person may expect Flux to apply of a folder that has no kustomization, and Flux does not.
func (s *survey) skipUnlisted(folder string) {
	source := s.files.source
	for _, omission := range source.LeftOut(folder) {
		if slices.Contains([]string{".yaml", ".yml", ""}, path.Ext(omission.Path)) {
			reason := "Flux does not get it: " + omission.Reason
			s.skipped = append(s.skipped, finding.Skip{File: source.PlaceOf(omission.Path).Name, Reason: reason})
		}
	}
	for _, name := range source.Names(folder) {
		location := path.Join(folder, name)
		if path.Ext(name) == ".json" {
			if data, _ := s.files.read(location); bytes.Contains(data, []byte(`"apiVersion"`)) {
				const reason = "Flux applies only .yaml and .yml files of a folder that has no kustomization"
				s.skipped = append(s.skipped, finding.Skip{File: source.PlaceOf(location).Name, Reason: reason})
			}
		} else if source.IsDir(location) {
			if _, isListed := s.kustomizationIn(location); !isListed {
				s.skipUnlisted(location)
			}
		}
	}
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
		return mayBeMissing && isLocal && s.files.kindOf(path.Join(s.folder, component.Text())) == worker.Absent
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
