package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
)

// Scan says how to read files. Each document is decoded once, and only what the caller picks stays in memory.
type Scan struct {
	// Everything makes it look for all objects, and so decode the files that do not mention a CRD.
	Everything bool
	// Reader, if set, notes the files that are read.
	Reader *Reader
}

// PlaceholderReason is why a value, or a document that does not parse for it, is skipped.
const PlaceholderReason = "what depends on a ${VAR} or $(VAR) placeholder"

// Picker takes what it needs of an object. It is called from several goroutines.
type Picker[T any] func(object *manifest.Object, file *File) (picked T, wanted bool)

// Collect reads files on all cores. It returns what pick takes, in the order of the file names and then
// of the text, and a result with the files read and skipped, and the CRD files that do not parse.
func Collect[T any](ctx context.Context, scan Scan, files []File, pick Picker[T]) ([]T, finding.Result) {
	c := &collector[T]{scan: scan, pick: pick}
	// The largest go first, so that no core is left with one at the end.
	files = slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return cmp.Compare(b.size, a.size) })
	parallel.Each(len(files), func(i int) {
		if ctx.Err() == nil {
			c.guard(&files[i], func() { c.readFile(&files[i]) })
		}
	})
	slices.SortFunc(c.picks, func(a, b picked[T]) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.offset, b.offset), cmp.Compare(a.item, b.item))
	})
	values := make([]T, len(c.picks))
	for i, each := range c.picks {
		values[i] = each.value
	}
	return values, c.result
}

type picked[T any] struct {
	value        T
	file         string
	offset, item int
}

type collector[T any] struct {
	scan Scan
	pick Picker[T]

	mutex  sync.Mutex
	picks  []picked[T]
	result finding.Result
}

func (c *collector[T]) locked(change func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	change()
}

func (c *collector[T]) guard(file *File, work func()) {
	if err := parallel.Guard(file.Name, work); err != nil {
		c.locked(func() { c.result.Fail(err) })
	}
}

func (c *collector[T]) readFile(file *File) {
	if file.irregular {
		c.locked(func() {
			c.result.Skip(finding.Skip{File: file.Name, Reason: "a pipe or a device, which is read only if it is named"})
		})
		return
	}
	if file.OnDisk() {
		c.scan.Reader.Open(file.path)
	}
	content, err := file.Read()
	if err != nil {
		c.locked(func() { c.result.Fail(err) })
		return
	}
	if skip, skipped := file.skip(content); skipped {
		c.locked(func() { c.result.Skip(skip) })
		return
	}
	c.locked(func() { c.result.Files++ })
	if !c.scan.Everything && !file.named && !manifest.MentionsCRD(content.Text) && !manifest.MentionsApplication(content.Text) {
		return
	}
	isCRDFile := sync.OnceValue(func() bool {
		return manifest.LooksLikeCRD(content.Text) || manifest.LooksLikeApplication(content.Text)
	})
	documents := content.Documents()
	parallel.Each(len(documents), func(i int) {
		c.guard(file, func() { c.readDocument(file, documents[i], isCRDFile) })
	})
}

func (c *collector[T]) readDocument(file *File, document *manifest.Document, isCRDFile func() bool) {
	decoded, err := document.DecodeObjects()
	if err != nil {
		account := c.scan.accountFor(err, file, isCRDFile())
		c.locked(func() { c.result.Add(account) })
		return
	}
	objects := decoded.Objects()
	parallel.Each(len(objects), func(i int) {
		c.guard(file, func() {
			if value, wanted := c.pick(objects[i], file); wanted {
				c.locked(func() { c.picks = append(c.picks, picked[T]{value, file.Name, decoded.Offset, i}) })
			}
		})
	})
}

// accountFor makes a document that cannot be read a finding if it was to be checked, and else a skip.
func (s Scan) accountFor(err *manifest.Error, file *File, isCRDFile bool) (result finding.Result) {
	found := err.Finding()
	skip := finding.Skip{File: file.Name, MentionsCRD: isCRDFile}
	switch {
	case (s.Everything || isCRDFile) && err.IsFromPlaceholder():
		skip.Reason = PlaceholderReason
	case err.PastLimit || isCRDFile:
		result.Report(found)
		return result
	case s.Everything && err.IsFromTemplate():
		skip.Reason = "a template, which does not parse until it is rendered"
	case s.Everything && (file.named || err.IsInObject()):
		result.Report(found)
		return result
	case s.Everything:
		skip.Reason = fmt.Sprintf("no sign of an object, and at line %d %s; %s", found.Line, found.Message, found.Hint)
	default:
		skip.Reason = fmt.Sprintf("no sign of a CRD, and at line %d %s; %s", found.Line, found.Message, found.Hint)
	}
	result.Skip(skip)
	return result
}
