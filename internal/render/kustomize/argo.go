package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Argo is how Argo CD runs kustomize.
type Argo struct {
	// Source is that of the Application, whose kustomize options apply. It may have no Object.
	Source manifest.Spot
	// Expand fills in the variables of the build.
	Expand func(string) string
	// RootOnly and NoCharts say what the build options leave forbidden.
	RootOnly, NoCharts bool
}

func (s *survey) argoSource() manifest.Spot {
	if s.request.Argo == nil {
		return manifest.Spot{}
	}
	return s.request.Argo.Source
}

// editRoot does to the folder's kustomization what the kustomize edit commands in util/kustomize of Argo CD 3.5 do.
func (s *survey) editRoot(k *types.Kustomization, options manifest.Spot) ([]byte, error) {
	expand := s.request.Argo.Expand
	k.FixKustomization()
	k.NamePrefix = cmp.Or(options.Key("namePrefix").Text(), k.NamePrefix)
	k.NameSuffix = cmp.Or(options.Key("nameSuffix").Text(), k.NameSuffix)
	k.Namespace = cmp.Or(options.Key("namespace").Text(), k.Namespace)
	for _, written := range options.Key("images").Items() {
		image := parseImage(expand(written.Text()))
		k.Images = append(slices.DeleteFunc(k.Images, func(old types.Image) bool { return old.Name == image.Name }), image)
	}
	for _, written := range options.Key("replicas").Items() {
		name := written.Key("name").Text()
		count, err := strconv.ParseInt(fmt.Sprint(written.Key("count").Value()), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the count of replicas for %s is no whole number", name)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == name })
		k.Replicas = append(k.Replicas, types.Replica{Name: name, Count: count})
	}
	if labels := withEntries(nil, options.Key("commonLabels"), expand); len(labels) > 0 {
		k.Labels = append(k.Labels, types.Label{
			Pairs:            labels,
			IncludeSelectors: options.Key("labelWithoutSelector").Value() != true,
			IncludeTemplates: options.Key("labelIncludeTemplates").Value() == true,
		})
	}
	if options.Key("commonAnnotationsEnvsubst").Value() != true {
		expand = strings.Clone
	}
	k.CommonAnnotations = withEntries(k.CommonAnnotations, options.Key("commonAnnotations"), expand)
	for _, component := range options.Key("components").Items() {
		isMissing := !s.files.isFolder(path.Join(s.folder, component.Text()))
		isLeftOut := isMissing && options.Key("ignoreMissingComponents").Value() == true
		if !isLeftOut && !slices.Contains(k.Components, component.Text()) {
			k.Components = append(k.Components, component.Text())
		}
	}
	var patches []types.Patch
	written, _ := json.Marshal(options.Key("patches").Value()) // It has been decoded from YAML.
	if err := json.Unmarshal(written, &patches); err != nil {
		return nil, err
	}
	k.Patches = append(k.Patches, patches...)
	return yaml.Marshal(k)
}

func withEntries(entries map[string]string, added manifest.Spot, expand func(string) string) map[string]string {
	written, _ := added.Value().(map[string]any)
	if entries == nil && len(written) > 0 {
		entries = map[string]string{}
	}
	for key := range written {
		entries[key] = expand(added.Key(key).Text())
	}
	return entries
}

// parseImage reads [NAME=]IMAGE[:TAG][@DIGEST].
func parseImage(text string) (image types.Image) {
	name, reference, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		reference = text
	}
	reference, image.Digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(reference, ":"); colon > strings.LastIndex(reference, "/") {
		reference, image.NewTag = reference[:colon], reference[colon+1:]
	}
	image.Name = reference
	if isRenamed {
		image.Name = name
	}
	// A star keeps what the image has.
	if isRenamed && reference != "*" {
		image.NewName = reference
	}
	image.NewTag = strings.TrimPrefix(image.NewTag, "*")
	return image
}

const buildOptions = "kustomize.buildOptions in argocd-cm; if that is outside this tree, give it with --with"

// leaveOutGenerators takes out of a layer what Argo CD may have programs for, and reports whether there was any.
func (s *survey) leaveOutGenerators(l *layer) bool {
	k := &l.parsed
	if s.request.Argo == nil || len(k.HelmCharts)+len(k.Generators) == 0 {
		return false
	}
	if len(k.HelmCharts) > 0 && s.request.Argo.NoCharts && l.written.Object != nil {
		const message = "Argo CD runs kustomize without --enable-helm, so this build fails"
		s.forbidden = append(s.forbidden, report(l.written.Key("helmCharts"), message, "add that flag to "+buildOptions))
	}
	k.HelmCharts, k.HelmGlobals, k.Generators = nil, nil, nil
	s.generated = append(s.generated, l.folder)
	return true
}

// checkWithin reports a file outside its kustomization's folder, which kustomize loads only if it is told to.
func (s *survey) checkWithin(l layer, name string) {
	if s.request.Argo == nil || !s.request.Argo.RootOnly {
		return
	}
	isWithin := l.folder == "." || strings.HasPrefix(path.Join(l.folder, name), l.folder+"/")
	if _, isWritten := l.mention(name); isWritten && !isWithin {
		message := fmt.Sprintf("kustomize refuses %q, which is outside the folder of its kustomization", name)
		const hint = "move the file, or add --load-restrictor LoadRestrictionsNone to " + buildOptions
		s.forbidden = append(s.forbidden, s.atMention(l, name, message, hint))
	}
}
