package helm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
)

// answer is what one lookup gave.
type answer struct {
	lookup  Lookup
	found   []*manifest.Object
	standIn *standin.Style
}

// renderTwin renders again with other secrets. It gives nothing if there are none, or if some cannot be replaced.
func (s *secrecy) renderTwin(ctx context.Context, original *Rendering, result worker.Result) worker.Result {
	r, request := s.chart, original.Request
	if !s.hasSecrets {
		return result
	}
	if s.hasPrivateFiles || request.Probe != nil {
		return worker.Result{}
	}
	job := r.jobFor(request)
	if r.values.Twin != nil {
		job.Input = inputOf(r.input.Digest, r.values.Twin, r.input.KubeVersion)
	}
	job.Release.Name = cmp.Or(request.TwinRelease, request.Release)
	job.Release.Namespace = cmp.Or(request.TwinNamespace, request.Namespace)
	job.CheckSchema = result.IsSchemaError
	job.Measure = false
	twin, asked := r.runTwin(ctx, job, original, manifest.Secret)
	for _, each := range original.answers {
		if !slices.Contains(asked, each.lookup) {
			names := []string{each.lookup.Namespace, each.lookup.Name}
			original.SecretNames = append(original.SecretNames, slices.DeleteFunc(names, s.isPublicText)...)
		}
	}
	return twin
}

// runTwin answers lookups with the twins of what the original found. A twin that fails only leaves more to be marked.
func (r *Resolved) runTwin(
	ctx context.Context, job worker.Request, original *Rendering, kind manifest.MarkKind,
) (twin worker.Result, asked []Lookup) {
	lookUp := func(call worker.Lookup) (reply worker.Found, err error) {
		given := answerFor(original.answers, lookupOf(call), len(asked))
		reply.StandIn = given.standIn
		for _, object := range given.found {
			reply.Objects = append(reply.Objects, object.Twin(kind))
		}
		asked = append(asked, lookupOf(call))
		return reply, nil
	}
	twin, _ = worker.Render.Run(ctx, job.Key, job, r.answerFiles(), r.answerSchema(), worker.AskLookup.AnsweredBy(lookUp))
	return twin, asked
}

// answerFor returns what the original render found for a twin's lookup, whose name may derive from a secret.
func answerFor(answers []answer, l Lookup, turn int) answer {
	if i := slices.IndexFunc(answers, func(each answer) bool { return each.lookup == l }); i >= 0 {
		return answers[i]
	}
	if turn < len(answers) && answers[turn].lookup.Kind == l.Kind {
		return answers[turn]
	}
	return answer{}
}

// output is what one template gave, in a render and in its twins for secret and for unknown values.
type output struct {
	text, twin, unknownTwin string
	secrets                 *secrecy
}

// twinPieces returns the counterpart of each document of the output, or "" where it has none.
func (o output) twinPieces(pieces []string, twin string) []string {
	if o.text == twin {
		return pieces
	}
	twins := worker.Pieces(twin)
	if len(twins) == len(pieces) {
		return twins
	}
	shared := sets.New(twins...)
	twins = make([]string, len(pieces))
	for i, piece := range pieces {
		if shared.Has(piece) {
			twins[i] = piece
		}
	}
	return twins
}

// readDocument marks what a document does not share with its twin.
func (s *secrecy) readDocument(template string, source *manifest.Document, twinText string) *Document {
	if !source.File.Rendered && !s.hasPrivateFiles {
		return readDocument(template, source)
	}
	lines, twinLines := strings.Split(source.Text, "\n"), strings.Split(twinText, "\n")
	for i, line := range lines {
		if (len(lines) != len(twinLines) || line != twinLines[i]) && !s.isPublicText(line) {
			source.SecretLines = append(source.SecretLines, i)
		}
	}
	document := readDocument(template, source)
	for i, object := range document.Objects {
		object.Marks = manifest.Differences(object.Value, document.twinValue(i, twinText), manifest.Secret, s.isPublicText)
	}
	return document
}
