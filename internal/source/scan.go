package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Scan reads sources on all cores, and holds only the files that it is working on.
type Scan struct {
	// Everything makes it decode files that do not mention a CRD.
	Everything bool
	// Visit is called for each object, from several goroutines.
	Visit func(object *manifest.Object, ref Ref)
	// Unparsed, if set, takes the documents that do not parse and show no sign of being in a CRD file.
	Unparsed func(*manifest.Error)
}

// Ref finds an object again without keeping it in memory.
type Ref struct {
	Source       *File
	offset, item int
}

// Compare orders objects as they stand in the input.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Source.Name, other.Source.Name), cmp.Compare(r.offset, other.offset), cmp.Compare(r.item, other.item))
}

// Load reads the object again.
func (r Ref) Load() (*manifest.Object, error) {
	file, err := r.Source.Read()
	if err != nil {
		return nil, err
	}
	for _, document := range file.Documents() {
		if document.Offset != r.offset {
			continue
		}
		if decoded, err := document.Decode(); err == nil && r.item < len(decoded.Objects()) {
			return decoded.Objects()[r.item], nil
		}
	}
	return nil, fmt.Errorf("%s changed while it was being checked", r.Source.Name)
}

// Run returns the files read and skipped, and the CRD files that do not parse.
func (s Scan) Run(sources []File) finding.Result {
	run := scanRun{Scan: s, pool: NewPool()}
	// The largest go first, so that no core is left with one at the end.
	sources = slices.SortedStableFunc(slices.Values(sources), func(a, b File) int { return cmp.Compare(b.size, a.size) })
	run.pool.Each(len(sources), func(i int) { run.guard(&sources[i], func() { run.readFile(&sources[i]) }) })
	return run.result
}

// Collect runs a scan with pick as its visitor, and returns what pick takes, in input order.
func Collect[T any](scan Scan, sources []File, pick func(*manifest.Object, Ref) (T, bool)) (picked []T, result finding.Result) {
	var mutex sync.Mutex
	byRef := map[Ref]T{}
	scan.Visit = func(object *manifest.Object, ref Ref) {
		if value, taken := pick(object, ref); taken {
			mutex.Lock()
			defer mutex.Unlock()
			byRef[ref] = value
		}
	}
	result = scan.Run(sources)
	for _, ref := range slices.SortedFunc(maps.Keys(byRef), Ref.Compare) {
		picked = append(picked, byRef[ref])
	}
	return picked, result
}

type scanRun struct {
	Scan
	pool   *Pool
	mutex  sync.Mutex
	result finding.Result
}

func (r *scanRun) add(result finding.Result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.result.Add(result)
}

func (r *scanRun) guard(source *File, work func()) {
	if err := Guard(source.Name, work); err != nil {
		r.add(finding.Result{Failures: []string{err.Error()}})
	}
}

func (r *scanRun) readFile(source *File) {
	file, err := source.Read()
	if err != nil {
		r.add(finding.Result{Failures: []string{err.Error()}})
		return
	}
	if skip, skipped := source.skip(file); skipped {
		r.add(finding.Result{Skipped: []finding.Skip{skip}})
		return
	}
	r.add(finding.Result{Counts: finding.Counts{Files: 1}})
	if !r.Everything && !source.named && !manifest.MentionsCRD(file.Text) {
		return
	}
	isCRDFile := sync.OnceValue(func() bool { return manifest.LooksLikeCRD(file.Text) })
	documents := file.Documents()
	r.pool.Each(len(documents), func(i int) { r.guard(source, func() { r.readDocument(source, documents[i], isCRDFile) }) })
}

func (r *scanRun) readDocument(source *File, document *manifest.Document, isCRDFile func() bool) {
	decoded, err := document.Decode()
	switch {
	case err == nil:
		if misplaced, found := decoded.BareListOfCRDs(); found {
			r.add(finding.Result{Findings: []finding.Finding{misplaced}})
		}
		objects := decoded.Objects()
		r.pool.Each(len(objects), func(i int) { r.guard(source, func() { r.Visit(objects[i], Ref{source, document.Offset, i}) }) })
	case err.PastLimit || isCRDFile():
		r.add(finding.Result{Findings: []finding.Finding{err.Finding()}})
	case r.Unparsed != nil:
		r.Unparsed(err)
	case source.named:
		r.add(finding.Result{Skipped: []finding.Skip{UnparsedSkip(err)}})
	}
}

// UnparsedSkip accounts for a document that is neither readable nor known to matter.
func UnparsedSkip(err *manifest.Error) finding.Skip {
	found := err.Finding()
	return finding.Skip{File: found.File, Reason: fmt.Sprintf("no sign of a CRD, and at line %d %s; %s", found.Line, found.Message, found.Hint)}
}
