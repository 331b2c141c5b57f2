package plain

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/application"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// upgrade pairs the old and new definitions by name, and reports what the new ones introduce. The other objects follow them.
func (f Files) upgrade(ctx context.Context, env deploy.Env, record cluster.Record) finding.Result {
	c := env.Cluster
	options := c.Options()
	old := byName(record.Objects)
	elsewhere := sync.OnceValue(func() map[definitionName][]*manifest.Object {
		moved, _ := readDefinitions(ctx, f.Elsewhere) // They are not inputs, so what is wrong with them is no finding.
		return byName(moved)
	})
	type compared struct {
		name         definitionName
		file         string
		isDefinition bool
		result       finding.Result
		// copies are kept only if resources are judged.
		copies []written
	}
	compare := func(object *manifest.Object, file *source.File) (compared, bool) {
		each := compared{name: nameOf(object), file: file.Name, isDefinition: isDefinition(object)}
		all, ofBuilds := f.asApplied(ctx, env, object, file)
		if f.Resources {
			each.copies = all
		}
		if !each.isDefinition {
			return each, f.Resources && isObject(object, file)
		}
		applied := all[0]
		copies := old[each.name]
		if len(copies) == 0 {
			copies = elsewhere()[each.name]
		}
		// Where this side's patches are not known, the old side's would seem to have been removed.
		if len(file.Kustomizations) == 0 || len(ofBuilds.Notes) > 0 && applied.object == object {
			copies = unbuilt(copies)
		}
		each.result = applied.dropUnreliable(compareWithCopies(copies, applied.object, options))
		each.result.Add(ofBuilds)
		return each, true
	}
	changes, result := source.Collect(ctx, f.scan(env), f.Sources, compare)
	unread := unreadFiles(f.Sources, result)
	present := map[definitionName]bool{}
	var updated []written
	var holders []string
	for _, each := range changes {
		holders = append(holders, each.file)
		if each.isDefinition {
			present[each.name] = true
		}
		result.Add(each.result)
		updated = append(updated, each.copies...)
	}
	f.skipEmptyInputs(holders, &result)
	if f.Resources {
		result.Add(checkChanges(c, record.Objects, updated))
	}
	for name := range present {
		name.count(&result)
	}
	for name, copies := range old {
		if present[name] {
			continue
		}
		name.count(&result)
		if err := parallel.Guard(name.name, func() { result.Report(removal(copies[0], unread, options)) }); err != nil {
			result.Fail(err)
		}
	}
	return result
}

// definitionName is what pairs a CRD or an application with its old version.
type definitionName struct {
	name  string
	isCRD bool
}

func nameOf(object *manifest.Object) definitionName {
	return definitionName{name: object.Name(), isCRD: object.IsCRD()}
}

func (n definitionName) count(result *finding.Result) {
	if n.isCRD {
		result.CRDs++
	} else {
		result.Applications++
	}
}

// byName groups the definitions among some objects.
func byName(objects []*manifest.Object) map[definitionName][]*manifest.Object {
	copies := map[definitionName][]*manifest.Object{}
	for _, object := range objects {
		if isDefinition(object) {
			copies[nameOf(object)] = append(copies[nameOf(object)], object)
		}
	}
	return copies
}

// compareWithCopies picks, where a repository holds one CRD several times, the old copy whose path is most alike.
func compareWithCopies(copies []*manifest.Object, updated *manifest.Object, options rules.Options) []finding.Finding {
	isUnchanged := func(old *manifest.Object) bool {
		isWhole := len(old.Root)+len(updated.Root) == 0 && old.Origin == nil && updated.Origin == nil
		isSameText := isWhole && old.Document.Text == updated.Document.Text
		return isSameText || reflect.DeepEqual(old.Value, updated.Value)
	}
	if len(copies) == 0 || slices.ContainsFunc(copies, isUnchanged) {
		return nil
	}
	likeness := func(old *manifest.Object) int {
		return source.SharedTail(old.FileName(), updated.FileName(), filepath.Base)
	}
	closest := slices.MaxFunc(copies, func(a, b *manifest.Object) int { return cmp.Compare(likeness(a), likeness(b)) })
	if updated.IsApplication() {
		return application.Compare(closest, updated, options)
	}
	return diff.CRD(closest, updated, options)
}

// unreadFiles returns the new files in which a CRD may be hiding: those that do not parse, and templates.
func unreadFiles(files []source.File, scanned finding.Result) []*manifest.File {
	unparsed := map[string]bool{}
	for _, found := range scanned.Findings {
		unparsed[found.File] = true
	}
	skipped := map[string]bool{}
	for _, skip := range scanned.Skipped {
		skipped[skip.File] = skip.MentionsCRD
	}
	var unread []*manifest.File
	for _, file := range files {
		if !unparsed[file.Name] && (!skipped[file.Name] || file.IsPatch()) {
			continue
		}
		if content, err := file.Read(); err == nil {
			unread = append(unread, content)
		}
	}
	return unread
}

func removal(old *manifest.Object, unread []*manifest.File, options rules.Options) finding.Finding {
	name := manifest.Keys("metadata", "name")
	for _, file := range unread {
		if strings.Contains(file.Text, old.Name()) {
			return old.Finding(rules.UndecidedChange, name,
				fmt.Sprintf("%s now seems to be in %s, which cannot be read as it is", old.Name(), file.Name),
				"correct that file or, if it is a template, compare with crdgate chart --upgrade-from")
		}
	}
	if old.IsApplication() {
		return application.Removal(old, options)
	}
	return diff.Removal(old, options)
}
