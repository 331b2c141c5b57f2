package kustomize

import (
	"context"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// maxLayers bounds a build, whose work doubles with each level of kustomizations that include the next one twice.
const maxLayers = 10_000

// survey is what a build reads, in the order in which kustomize comes to it.
type survey struct {
	files  files
	folder string
	// flux is the spec of the Flux object. Its Object is nil for a plain build.
	flux manifest.Spot

	request Request
	repairs *repairs
	// tooMany is the error for more inputs than mostInputs.
	mostInputs int
	tooMany    *sandbox.LimitError

	cache map[string]*file
	// entered are the folders on the way from the root to the one that is being read.
	entered                   []string
	layers                    int
	kustomizations, resources []*file
	inputs                    []*input
	edits                     []edit
	patches                   []*patch

	// copiesValues is set if a replacement, a var or a transformer may copy out of a Secret.
	copiesValues bool
	usesPlugins  bool
	// generatedSecrets are the values of the secretGenerators.
	generatedSecrets []string

	remote, hidden, generated []string
	// unavailable are the resources that cannot be built without those, and broken the ones that have a suspect.
	unavailable, broken []string
	// owners says of each kustomization's folder how it stands in the build.
	owners  map[string]*owner
	skipped []finding.Skip
	// refusals keep kustomize from being run. suspects are reported only if it fails.
	refusals, suspects []finding.Finding
	// forbidden is what Argo CD's settings would refuse. It is built all the same, so that the rest is checked.
	forbidden []finding.Finding
}

func newSurvey(ctx context.Context, source *artifact.Artifact) *survey {
	return &survey{
		files:      files{source: source, overlay: map[string][]byte{}},
		cache:      map[string]*file{},
		owners:     map[string]*owner{},
		mostInputs: sandbox.LimitsOf(ctx).Objects,
		tooMany:    sandbox.Past(ctx, sandbox.Objects),
	}
}

// layer is one kustomization.
type layer struct {
	folder, file string
	// owner is the folder whose objects it works on: its own or, for a component, that of the kustomization which uses it.
	owner string
	// parsed is what kustomize gets. A person wrote it at written and, for the root, at flux. Either may have no Object.
	parsed        types.Kustomization
	written, flux manifest.Spot
}

// mention returns where one of the layer's lists has a path.
func (l layer) mention(name string) (manifest.Spot, bool) {
	for _, key := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
		for _, item := range slices.Concat(l.written.Key(key).Items(), l.flux.Key(key).Items()) {
			if item.Text() == name {
				return item, true
			}
		}
	}
	if l.written.Object == nil {
		return manifest.Spot{}, false
	}
	for _, at := range l.written.Path.Descendants(l.written.Object.Value) {
		spot := manifest.Spot{Object: l.written.Object, Path: at}
		if at.LastKey() != "name" && sourcePath(spot.Text()) == name {
			return spot, true
		}
	}
	return manifest.Spot{}, false
}

func (s *survey) kustomizationIn(folder string) (name string, found bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if s.files.isFile(path.Join(folder, name)) {
			return name, true
		}
	}
	return "", false
}

// readLayer takes the index of the first input that the layer works on. A component works on those of its parent too.
func (s *survey) readLayer(l layer, first int) {
	s.entered = append(s.entered, l.folder)
	defer func() { s.entered = s.entered[:len(s.entered)-1] }()
	l.parsed.FixKustomization()
	isMounted := s.mountRemote(&l)
	if isRepaired := s.applyRepairs(&l); isRepaired || isMounted {
		s.files.overlay[l.file], _ = yaml.Marshal(l.parsed) // It has just been decoded.
	}
	for _, name := range l.parsed.Resources {
		s.readResource(l, name)
	}
	s.readGenerators(l)
	for _, name := range l.parsed.Components {
		if s.isAvailable(l, name) {
			s.readFolder(l, name, first, l.owner)
		} else {
			s.unavailable = append(s.unavailable, l.owner)
		}
	}
	for _, name := range loadedFiles(l.parsed) {
		s.readLoaded(l, name)
	}
	for _, entry := range slices.Concat(l.parsed.Generators, l.parsed.Transformers, l.parsed.Validators) {
		s.readPlugin(l, entry)
	}
	if len(l.parsed.HelmCharts) > 0 && l.written.Object != nil {
		at := l.written.Key("helmCharts")
		s.suspects = append(s.suspects, report(at, "Flux does not inflate charts", "deploy the chart with a HelmRelease"))
	}
	s.usesPlugins = s.usesPlugins || len(l.parsed.HelmCharts)+len(l.parsed.Generators)+len(l.parsed.Transformers) > 0
	s.copiesValues = s.copiesValues || mayCopyFromSecret(l.parsed)
	s.addEdits(l, first)
}

func (s *survey) readResource(l layer, name string) {
	location := s.locate(l, name)
	switch {
	case !s.isAvailable(l, name):
		s.unavailable = append(s.unavailable, location)
		return
	case !s.files.isFile(location):
		s.readFolder(l, name, len(s.inputs), location)
		return
	case path.Base(location) == standInFile:
		return
	}
	s.checkWithin(l, name)
	file := s.read(location)
	file.isListed = file.isListed || l.written.Object != nil
	s.resources = append(s.resources, file)
	if len(s.inputs)+len(file.objects) > s.mostInputs {
		s.refusals = []finding.Finding{s.reportLimit(s.tooMany)}
		s.resources = nil
		return
	}
	for _, object := range file.objects {
		s.inputs = append(s.inputs, inputOf(object))
	}
}

// isAvailable notes an entry that is remote or hidden. One that is merely missing counts as available.
func (s *survey) isAvailable(l layer, name string) bool {
	switch location := path.Join(l.folder, name); {
	case isRemoteBase(name):
		s.addRemote(name)
	case s.isHidden(location):
		s.hidden = append(s.hidden, location)
	default:
		return true
	}
	return false
}

func (s *survey) isHidden(location string) bool {
	return s.request.IsHidden != nil && s.request.IsHidden(location) && s.files.kindOf(location) == worker.Absent
}

// locate returns the path in the source of a name in a layer. It refuses an absolute one, which is never in there.
func (s *survey) locate(l layer, name string) string {
	if path.IsAbs(name) {
		s.refusals = append(s.refusals, s.atMention(l, name, "the path is absolute", "write it relative to the kustomization"))
	}
	return path.Join(l.folder, name)
}

func (s *survey) readFolder(parent layer, name string, first int, owner string) {
	l := layer{folder: s.locate(parent, name), owner: owner}
	fileName, found := s.kustomizationIn(l.folder)
	s.layers++
	switch {
	case s.layers > maxLayers:
		message := fmt.Sprintf("the build includes more than the limit of %d kustomizations", maxLayers)
		s.refusals = []finding.Finding{s.atPath(message, "split it").Because("limit")}
	case !s.files.isFolder(l.folder):
		s.suspectMissing(parent, name)
		s.broken = append(s.broken, owner)
	case !found:
		message := fmt.Sprintf("the folder %q has no kustomization.yaml", name)
		s.suspects = append(s.suspects, s.atMention(parent, name, message, "add one, or list the folder's files here"))
		s.broken = append(s.broken, owner)
	case slices.Contains(s.entered, l.folder):
		message := fmt.Sprintf("%q includes this kustomization in turn", name)
		s.refusals = append(s.refusals, s.atMention(parent, name, message, "move what both need into a third folder"))
	default:
		file := s.read(path.Join(l.folder, fileName))
		s.kustomizations = append(s.kustomizations, file)
		l.written = file.top()
		// kustomize stops at one that does not parse, and follows nothing in it.
		if len(s.refusals) == 0 && l.parsed.Unmarshal(file.data) == nil {
			l.file = file.path
			s.readLayer(l, first)
		}
	}
}

// readLoaded checks a file that kustomize loads for another purpose than as a resource.
func (s *survey) readLoaded(l layer, name string) {
	switch {
	case name == "":
	case (isURL(name) || !isRemoteBase(name)) && !s.isAvailable(l, name):
		s.unavailable = append(s.unavailable, l.owner)
	case !s.files.isFile(s.locate(l, name)):
		s.suspectMissing(l, name)
		s.broken = append(s.broken, l.owner)
	default:
		s.checkWithin(l, name)
	}
}

func (s *survey) suspectMissing(l layer, name string) {
	message := fmt.Sprintf("the source has no %q", name)
	s.suspects = append(s.suspects, s.atMention(l, name, message, s.missingHint(path.Join(l.folder, name))))
}

func (s *survey) missingHint(location string) string {
	switch reason := s.files.source.WhyAbsent(location); {
	case s.request.Argo != nil && reason != "":
		return "Argo CD does not get it: " + reason
	case s.request.Argo != nil:
		return "correct the path"
	case reason != "":
		return "Flux does not get it: " + reason
	}
	return "correct the path; a source has nothing that .sourceignore or spec.ignore leaves out"
}

func (s *survey) atMention(l layer, name, message, hint string) finding.Finding {
	if at, found := l.mention(name); found {
		if at.Object.IsSecret(at.Path) {
			message = s.conceal(message)
		}
		return report(at, message, hint).Because(l.folder, name)
	}
	return s.atPath(message, hint).Because(l.folder, name)
}
