package kustomize

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
)

// kustomize builds all or nothing. So a build that fails is tried again without the smallest part that makes it fail.

// repairs are the changes that the failed attempts at a build have led to.
type repairs struct {
	// omitted are the paths of the resources that are left out.
	omitted map[string]bool
	// standIns are objects, as YAML, that a folder is given only so that its patches find their targets.
	standIns map[string][]string
}

func newRepairs() *repairs {
	return &repairs{omitted: map[string]bool{}, standIns: map[string][]string{}}
}

// omit reports whether something is left to try.
func (r *repairs) omit(s *survey, locations ...string) bool {
	before := len(r.omitted)
	for _, location := range locations {
		r.omitted[location] = true
	}
	return len(r.omitted) > before && !r.omitted[s.folder]
}

// owner is a kustomization together with its components.
type owner struct {
	folder string
	// lacksObjects is set if a resource of it is left out, at any depth.
	lacksObjects bool
	// readsObjects is set if it has settings that fail without their object, other than patches and generators.
	readsObjects bool
}

const (
	standInFile       = ".stand-ins.yaml"
	standInAnnotation = "crdgate.invalid/stand-in"
	deleteStandIns    = "{apiVersion: v1, kind: Any, metadata: {name: any}, $patch: delete}"
)

// applyRepairs reports whether it has changed the layer.
func (s *survey) applyRepairs(l *layer) (isChanged bool) {
	if l.owner == l.folder {
		s.owners[l.folder] = &owner{folder: l.folder}
	}
	own := s.owners[l.owner]
	s.owners[l.folder] = own
	k := &l.parsed
	//nolint:staticcheck // kustomize still takes vars.
	own.readsObjects = own.readsObjects || len(k.Replacements)+len(k.Vars)+len(k.Transformers) > 0
	count := len(k.Resources)
	k.Resources = slices.DeleteFunc(k.Resources, func(name string) bool { return s.repairs.omitted[path.Join(l.folder, name)] })
	if isChanged = s.leaveOutGenerators(l) || len(k.Resources) < count; isChanged {
		k.Resources = append([]string(nil), k.Resources...) // An empty list would count as saying something.
		for _, folder := range s.entered {
			s.owners[folder].lacksObjects = true
		}
	}
	// kustomize refuses a kustomization that says nothing. Flux takes one at the top.
	if (isChanged || l.folder == s.folder) && k.CheckEmpty() != nil {
		k.MetaData = &types.ObjectMeta{Name: "empty"}
		isChanged = true
	}
	if standIns := s.repairs.standIns[l.folder]; len(standIns) > 0 {
		s.files.overlay[path.Join(l.folder, standInFile)] = []byte(strings.Join(standIns, "\n---\n"))
		k.Resources = append(k.Resources, standInFile)
		target := &types.Selector{AnnotationSelector: standInAnnotation}
		k.Patches = append(k.Patches, types.Patch{Patch: deleteStandIns, Target: target})
		isChanged = true
	}
	return isChanged
}

// repair reports the cause of a failure, unless that is only something left out. It returns whether to try again.
func (b *build) repair(ctx context.Context, s *survey, err error) bool {
	message := strings.ReplaceAll(err.Error(), `\`, "")
	folder := s.failedFolder(message)
	standIn := standInFor(message)
	failed := s.owners[folder]
	isConsequence := failed != nil && failed.lacksObjects &&
		(standIn != "" || failed.readsObjects || len(b.repairs.standIns[folder]) > 0)
	if !isConsequence || len(s.broken) > 0 {
		b.findings = append(b.findings, s.explain(ctx, err)...)
	}
	if len(s.broken) == 0 && standIn != "" && !slices.Contains(b.repairs.standIns[folder], standIn) {
		b.repairs.standIns[folder] = append(b.repairs.standIns[folder], standIn)
		return true
	}
	b.isPartial = b.isPartial || !isConsequence
	if len(s.broken) > 0 {
		return b.repairs.omit(s, s.broken...)
	}
	if repeated := repeatingFile.FindStringSubmatch(message); repeated != nil && b.repairs.omit(s, path.Join(folder, repeated[1])) {
		return true
	}
	return b.repairs.omit(s, folder)
}

// failedFolder returns the innermost kustomization that an error comes from, and for a component the one that uses it.
func (s *survey) failedFolder(message string) string {
	for _, match := range slices.Backward(enteredPath.FindAllStringSubmatch(message, -1)) {
		folder, _ := worker.Unmounted(match[1])
		if known := s.owners[folder]; known == nil || known.folder == folder {
			return folder
		}
	}
	return s.folder
}

var (
	repeatingFile = regexp.MustCompile(`merging resources from '([^']*)'`)
	// These give the parts of the ID of an object that is not there.
	absentTarget = regexp.MustCompile(
		`(?:no resource matches strategic merge patch "|no matches for Id )(\w+)\.([^./]*)\.([^/]*)/([^\s";]+)\.([^\s";.]+)`)
	absentGenerated = regexp.MustCompile(`Kind:"(\w+)".*Name:"([^"]*)", Namespace:"([^"]*)"} does not exist; cannot merge`)
)

// standInFor returns the object that an error misses, or "".
func standInFor(message string) string {
	kind := schema.GroupVersionKind{Version: "v1"}
	var name, namespace string
	// In an ID, what is empty stands in brackets.
	part := func(text string) string {
		if strings.HasPrefix(text, "[no") {
			return ""
		}
		return text
	}
	if match := absentTarget.FindStringSubmatch(message); match != nil {
		kind = schema.GroupVersionKind{Kind: match[1], Version: part(match[2]), Group: part(match[3])}
		name, namespace = match[4], part(match[5])
	} else if match := absentGenerated.FindStringSubmatch(message); match != nil {
		kind.Kind, name, namespace = match[1], match[2], match[3]
	} else {
		return ""
	}
	const format = "{apiVersion: %q, kind: %q, metadata: {name: %q, namespace: %q, annotations: {%s: 'true'}}}"
	return fmt.Sprintf(format, kind.GroupVersion(), kind.Kind, name, namespace, standInAnnotation)
}
