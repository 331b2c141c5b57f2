package helm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/secret"
)

// A chart with unknown values is rendered with stand-ins, and again with others. What comes out differently is unknown.

// unknownError is a failure that other values in the place of the unknown ones may not have.
type unknownError struct{ error }

func (e unknownError) Unwrap() error { return e.error }

// IsFromUnknown reports whether a render may have failed only for the lack of the real values.
func IsFromUnknown(err error) bool {
	_, isUnknown := errors.AsType[unknownError](err)
	return isUnknown
}

// renderUnknownTwin gives the result itself if the render had nothing unknown.
func (r *Resolved) renderUnknownTwin(ctx context.Context, original *Rendering, result worker.Result) worker.Result {
	isUnknown := func(object *manifest.Object) bool { return object.IsMarked(manifest.Unknown, nil) }
	hasUnknown := func(each answer) bool { return slices.ContainsFunc(each.found, isUnknown) }
	foundUnknown := slices.ContainsFunc(original.answers, hasUnknown)
	if r.values.UnknownTwin == nil && !foundUnknown || original.Request.Probe != nil {
		return result
	}
	job := r.jobFor(original.Request)
	job.CheckSchema = false
	job.Measure = false
	if r.values.UnknownTwin != nil {
		job.Input = inputOf(r.input.Digest, contrasting("", r.values.UnknownTwin).(map[string]any), r.input.KubeVersion)
	}
	twin, _ := r.runTwin(ctx, job, original, manifest.Unknown)
	return twin
}

// contrasting gives a wholly unknown value a form that a template takes otherwise than a word: a number, or an off switch.
func contrasting(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, item := range value {
			entries[key] = contrasting(key, item)
		}
		return entries
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = contrasting(key, item)
		}
		return items
	}
	switch {
	case value != secret.Scramble(manifest.StandIn):
		return value
	case switchKey.MatchString(key):
		return false
	}
	return "1234"
}

var switchKey = regexp.MustCompile(`(?i)^enable|enabled$|^create$`)

// blameUnknown wraps the error of a render unless it holds whatever the unknown values are.
func (r *Resolved) blameUnknown(err error, result, twin worker.Result) error {
	isOpen := r.values.Certain != nil
	switch {
	case strings.HasPrefix(result.Error, "parse error"):
		return err
	case isOpen || twin.Error != result.Error:
		return unknownError{err}
	case r.values.UnknownTwin != nil && IsRefusal(err) && r.Uses("fail"):
		return unknownError{err} // It may refuse both stand-ins alike.
	}
	return err
}

var schemaComplaint = regexp.MustCompile(`^- at '([^']*)': (.*)`)

// withoutUnknownComplaints returns a schema's error without what it says of unknown values, or "" if nothing is left.
func (r *Resolved) withoutUnknownComplaints(text string) string {
	if r.values.UnknownTwin == nil && r.values.Certain == nil {
		return text
	}
	var kept strings.Builder
	isKept, hasComplaint := true, false
	for line := range strings.Lines(text) {
		if match := schemaComplaint.FindStringSubmatch(line); match != nil {
			isKept = !r.mayTurnOnUnknown(match[1], match[2])
			hasComplaint = hasComplaint || isKept
		} else if !strings.HasPrefix(line, " ") {
			isKept = true
		}
		if isKept {
			kept.WriteString(line)
		}
	}
	if !hasComplaint && schemaComplaint.MatchString(text[strings.Index(text, "\n- ")+1:]) {
		return ""
	}
	return kept.String()
}

// mayTurnOnUnknown takes a pointer that starts at the values of the chart or of a subchart.
func (r *Resolved) mayTurnOnUnknown(pointer, complaint string) bool {
	if strings.HasPrefix(complaint, "additional propert") {
		return false
	}
	if certain := r.values.Certain; certain != nil {
		return !slices.ContainsFunc(manifest.Path{}.Descendants(certain), func(path manifest.Path) bool {
			return len(path.Children(certain)) == 0 && strings.HasSuffix(path.Pointer(), pointer) && pointer != ""
		}) || r.isUnknownAt(pointer)
	}
	return !strings.HasPrefix(complaint, "missing propert") && r.isUnknownAt(pointer)
}

func (r *Resolved) isUnknownAt(pointer string) bool {
	if r.values.UnknownTwin == nil {
		return false
	}
	marks := manifest.Differences(r.values.Given, r.values.UnknownTwin, manifest.Unknown, nil)
	return slices.ContainsFunc(marks, func(mark manifest.Mark) bool {
		return strings.Contains(mark.Path.Pointer()+"/", pointer+"/")
	})
}

// markUnknown marks what a document does not share with its twin, and what has a stand-in by way of the release's name.
func (d *Document) markUnknown(text, twinText string) {
	if text != twinText && len(d.Problems) > 0 {
		d.Problems = nil
		d.IsUnknown = true
	}
	for i, object := range d.Objects {
		if text != twinText {
			object.Marks = append(object.Marks, manifest.Differences(object.Value, d.twinValue(i, twinText), manifest.Unknown, nil)...)
		}
		if strings.Contains(text, manifest.StandIn) {
			taints := []manifest.Taint{{Kind: manifest.Unknown, Text: manifest.StandIn}}
			isMarked := func(path manifest.Path) bool { return object.IsMarked(manifest.Unknown, path) }
			object.Marks = append(object.Marks, manifest.Inherit(object.Value, taints, isMarked)...)
		}
	}
}

// twinValue returns the counterpart of an object in the document's twin, or nil.
func (d *Document) twinValue(index int, twinText string) map[string]any {
	twins, _ := (&manifest.File{Text: twinText}).Objects() // One that does not parse shares nothing.
	if len(twins) != len(d.Objects) {
		return nil
	}
	return twins[index].Value
}

// Certainty returns what tells the values of an object that no unknown source can change, or nil if that is all of them.
// They are those that its template spells out, and those that the release gives last.
func (r *Resolved) Certainty(object *Object) func(manifest.Path) bool {
	if r.values.Certain == nil {
		return nil
	}
	return func(path manifest.Path) bool {
		value, _ := path.Get(object.Value)
		texts := manifest.Scalars(value)
		if len(texts) != 1 || texts[0] == "" || len(path.Children(object.Value)) > 0 {
			return false
		}
		template := r.templates[object.Template]
		key, text := regexp.QuoteMeta(path.LastKey()), regexp.QuoteMeta(texts[0])
		entry, err := regexp.Compile(fmt.Sprintf(`(?m)\b%s: ["']?%s["']?\s*(?:[,}#]|$)`, key, text))
		isSpeltOut := template != nil && err == nil && entry.MatchString(template.text.Text)
		return isSpeltOut || slices.Contains(manifest.Scalars(r.values.Certain), texts[0])
	}
}
