package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Options say how to judge a change.
type Options struct {
	rules.Options
	// AllowAlpha makes a break in an alpha version a warning.
	AllowAlpha bool
}

// Sides are the inputs of a comparison.
type Sides struct {
	Old, New []source.File
	// Elsewhere are old files from outside the compared paths. A new CRD may have moved in from them.
	Elsewhere []source.File
}

// entry is a CRD as text, since most turn out unchanged and are never needed again.
type entry struct {
	name, file string
	document   *manifest.Document
	root       manifest.Path
}

func (e entry) sameText(other entry) bool {
	return e.document.Text == other.document.Text && slices.Equal(e.root, other.root)
}

func (e entry) load() *manifest.Object {
	decoded, _ := e.document.Decode() // It has been decoded once.
	objects := decoded.Objects()
	return objects[slices.IndexFunc(objects, func(object *manifest.Object) bool { return slices.Equal(object.Root, e.root) })]
}

func index(sources []source.File) (map[string][]entry, finding.Result) {
	entries, result := source.Collect(source.Scan{}, sources, func(object *manifest.Object, ref source.Ref) (entry, bool) {
		return entry{object.Name(), ref.Source.Name, object.Document.Document, object.Root}, object.IsCRD()
	})
	byName := map[string][]entry{}
	for _, e := range entries {
		byName[e.name] = append(byName[e.name], e)
	}
	return byName, result
}

// Compare pairs the CRDs of two sides by name, and reports what the new side introduces.
func Compare(sides Sides, options Options) finding.Result {
	old, oldScan := index(sides.Old)
	current, result := index(sides.New)
	elsewhere, _ := index(sides.Elsewhere)
	result.Failures = append(result.Failures, oldScan.Failures...)
	unread := slices.Clone(result.Findings)
	for _, f := range oldScan.Findings {
		f.Rule, f.Severity, f.Message = rules.UndecidedChange.Name, finding.Warning, "the old side cannot be compared: "+f.Message
		result.Report(f)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(names)
	names = slices.Compact(names)
	result.CRDs = len(names)
	outcomes := make([]finding.Result, len(names))
	source.NewPool().Each(len(names), func(i int) {
		before, after := old[names[i]], current[names[i]]
		if len(before) == 0 {
			before = elsewhere[names[i]]
		}
		if err := source.Guard(names[i], func() {
			if len(after) == 0 {
				outcomes[i].Report(removal(before[0].load(), unreadFiles(sides.New, unread, result.Skipped), options)...)
			}
			for _, each := range after {
				if len(before) > 0 && !slices.ContainsFunc(before, each.sameText) {
					outcomes[i].Report(compareWithCopies(before, each, options)...)
				}
			}
		}); err != nil {
			outcomes[i].Fail(err)
		}
	})
	for _, outcome := range outcomes {
		result.Add(outcome)
	}
	return result
}

// compareWithCopies picks, where a repository holds one CRD several times, the old copy whose path is most alike.
func compareWithCopies(copies []entry, updated entry, options Options) []finding.Finding {
	likeness := func(e entry) int { return source.SharedTail(e.file, updated.file, filepath.Base) }
	closest := slices.MaxFunc(copies, func(a, b entry) int { return cmp.Compare(likeness(a), likeness(b)) })
	return CRD(closest.load(), updated.load(), options)
}

// unreadFiles returns the new files in which a CRD may be hiding: those that do not parse, and templates.
func unreadFiles(sources []source.File, unparsed []finding.Finding, skipped []finding.Skip) []source.File {
	return slices.DeleteFunc(slices.Clone(sources), func(input source.File) bool {
		return !slices.ContainsFunc(unparsed, func(f finding.Finding) bool { return f.File == input.Name }) &&
			!slices.ContainsFunc(skipped, func(skip finding.Skip) bool { return skip.File == input.Name && skip.MentionsCRD && !input.IsPatch() })
	})
}

func removal(old *manifest.Object, unread []source.File, options Options) []finding.Finding {
	name := manifest.Keys("metadata", "name")
	for _, input := range unread {
		if file, err := input.Read(); err == nil && strings.Contains(file.Text, old.Name()) {
			return []finding.Finding{old.Finding(rules.UndecidedChange, name, fmt.Sprintf("%s now seems to be in %s, which cannot be read as it is", old.Name(), input.Name),
				"correct that file or, if it is a template, compare with crdgate chart --upgrade-from")}
		}
	}
	found := old.Finding(rules.CRDRemoved, name, old.Name()+" is removed; deleting it from a cluster deletes all its objects",
		"keep it until its objects are gone, or accept the removal with an ignore entry in .crdgate.yaml")
	if options.AllowAlpha && servesOnlyAlpha(old) {
		found = found.AsWarning()
	}
	return []finding.Finding{found}
}

func servesOnlyAlpha(object *manifest.Object) bool {
	crd := rules.BestReading(object)
	return crd != nil && !slices.ContainsFunc(crdschema.Served(crd), func(version string) bool { return !isAlpha(version) })
}
