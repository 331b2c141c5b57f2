package kustomize

import (
	"context"
	"reflect"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// PostRender applies the postRenderers and the commonMetadata of a HelmRelease. Each object that it returns is what became
// of the given one at that index: the same pointer if it is unchanged, and nil if a patch deleted it.
// If a post-renderer fails, there are findings, and the objects are returned as they were.
func PostRender(
	ctx context.Context, objects []*manifest.Object, release *manifest.Object,
) ([]*manifest.Object, []finding.Finding) {
	spec := manifest.Spot{Object: release}.Key("spec")
	rendered := slices.Clone(objects)
	for _, renderer := range spec.Key("postRenderers").Items() {
		var findings []finding.Finding
		rendered, findings = Patch(ctx, rendered, renderer.Key("kustomize"))
		if len(findings) > 0 {
			return objects, findings
		}
	}
	common := spec.Key("commonMetadata")
	if common.Value() == nil {
		return rendered, nil
	}
	s := surveyOf(ctx, rendered, common)
	s.addMetadata(0, common.Key("labels"), common.Key("annotations"))
	for i, in := range s.inputs {
		if in.Object != nil {
			value := withCommonMetadata(in.Object.Value, common)
			rendered[i] = changed(&origin{built: value, input: in, index: i, edits: s.edits}, s.taints())
		}
	}
	return rendered, nil
}

// surveyOf has an input for each object, a deleted one too.
func surveyOf(ctx context.Context, objects []*manifest.Object, settings manifest.Spot) *survey {
	s := newSurvey(ctx, nil)
	s.flux = settings
	for _, object := range objects {
		in := &input{}
		if object != nil {
			in = inputOf(object)
		}
		s.inputs = append(s.inputs, in)
	}
	return s
}

// changed returns the input itself if the post-renderer has left it alone.
func changed(from *origin, taints []manifest.Taint) *manifest.Object {
	if reflect.DeepEqual(from.input.Object.Value, from.built) {
		return from.input.Object
	}
	return from.object(taints)
}

// Patch applies the patches and the images beneath a spot. Its results are those of PostRender.
func Patch(
	ctx context.Context, objects []*manifest.Object, settings manifest.Spot,
) ([]*manifest.Object, []finding.Finding) {
	if len(settings.Key("patches").Items())+len(settings.Key("images").Items()) == 0 {
		return objects, nil
	}
	s := surveyOf(ctx, objects, settings)
	s.addPatches("", 0, settings.Key("patches"))
	s.addImages(0, settings.Key("images"))
	if len(s.refusals) > 0 {
		return nil, s.refusals
	}
	if err := s.writeInputs(); err != nil {
		return nil, s.explain(ctx, err)
	}
	built, err := s.run(ctx, nil)
	if err != nil {
		if stopped := s.stopped(ctx, err); stopped != nil {
			return objects, stopped.Findings
		}
		return objects, finding.Sorted(s.explain(ctx, err))
	}
	rendered := make([]*manifest.Object, len(objects))
	for _, from := range s.originsOf(built) {
		if from.index >= 0 {
			rendered[from.index] = changed(from, s.taints())
		}
	}
	return rendered, nil
}

// writeInputs makes the files of a post-renderer's build.
func (s *survey) writeInputs() error {
	var kustomization types.Kustomization
	settings, err := yaml.Marshal(map[string]any{"patches": s.flux.Key("patches").Value(), "images": s.flux.Key("images").Value()})
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(settings, &kustomization); err != nil {
		return err
	}
	for i := range kustomization.Patches {
		kustomization.Patches[i].Path = "" // A HelmRelease has no such field.
	}
	for i, in := range s.inputs {
		if in.Object == nil {
			continue
		}
		name := strconv.Itoa(i) + ".yaml"
		kustomization.Resources = append(kustomization.Resources, name)
		s.files.overlay[name], err = yaml.Marshal(in.Object.Value)
		if err != nil {
			return err
		}
	}
	s.files.overlay["kustomization.yaml"], err = yaml.Marshal(kustomization)
	return err
}
