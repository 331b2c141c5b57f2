package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
)

// edit is a patch or a setting that may change the inputs from first up to end.
type edit struct {
	first, end int
	claims     func(o *origin, path manifest.Path) []claim
}

// addEdits adds those of a layer, in the order in which kustomize applies them.
func (s *survey) addEdits(l layer, first int) {
	s.addPatches(l.folder, first, l.written.Key("patchesStrategicMerge"), l.written.Key("patches"), l.flux.Key("patches"))
	for _, at := range []manifest.Spot{l.written.Key("namespace"), l.flux.Key("targetNamespace")} {
		s.addSetting(first, at, func(_ *origin, path manifest.Path) bool {
			return slices.Equal(path, manifest.Keys("metadata", "namespace"))
		})
	}
	for _, labels := range l.written.Key("labels").Items() {
		s.addMetadata(first, labels.Key("pairs"), manifest.Spot{})
	}
	s.addMetadata(first, l.written.Key("commonLabels"), l.written.Key("commonAnnotations"))
	s.addPatches(l.folder, first, l.written.Key("patchesJson6902"))
	for _, replicas := range l.written.Key("replicas").Items() {
		s.addSetting(first, replicas.Key("count"), func(o *origin, path manifest.Path) bool {
			return slices.Equal(path, manifest.Keys("spec", "replicas")) && slices.Contains(o.input.names, replicas.Key("name").Text())
		})
	}
	s.addImages(first, l.written.Key("images"), l.flux.Key("images"))
	for _, in := range s.inputs[first:] {
		in.namespace = cmp.Or(l.parsed.Namespace, in.namespace)
		if l.parsed.NamePrefix+l.parsed.NameSuffix != "" {
			in.names = append(in.names, l.parsed.NamePrefix+in.lastName()+l.parsed.NameSuffix)
		}
	}
}

func (s *survey) addEdit(first int, claims func(o *origin, path manifest.Path) []claim) {
	s.edits = append(s.edits, edit{first: first, end: len(s.inputs), claims: claims})
}

// addSetting adds the value at a spot, if there is one, as the origin of each path that it sets.
func (s *survey) addSetting(first int, at manifest.Spot, sets func(o *origin, path manifest.Path) bool) {
	if at.Value() == nil {
		return
	}
	s.addEdit(first, func(o *origin, path manifest.Path) []claim {
		if !sets(o, path) {
			return nil
		}
		return []claim{{at: at, depth: len(path), replaces: true}}
	})
}

func (s *survey) addMetadata(first int, labels, annotations manifest.Spot) {
	for field, at := range map[string]manifest.Spot{"labels": labels, "annotations": annotations} {
		entries, _ := at.Value().(map[string]any)
		for key := range entries {
			s.addSetting(first, at.Key(key), func(_ *origin, path manifest.Path) bool {
				return slices.Equal(path, manifest.Keys("metadata", field, key))
			})
		}
	}
}

func (s *survey) addImages(first int, lists ...manifest.Spot) {
	for _, list := range lists {
		for _, image := range list.Items() {
			name := cmp.Or(image.Key("newName").Text(), image.Key("name").Text())
			s.addSetting(first, image, func(o *origin, path manifest.Path) bool {
				value, _ := path.Get(o.built)
				text, _ := value.(string)
				version, hasName := strings.CutPrefix(text, name)
				return path.LastKey() == "image" && hasName && (version == "" || version[0] == ':' || version[0] == '@')
			})
		}
	}
}
