package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/secret"
)

// secrecy tells what in a render derives from a secret. That is what its twin does not share, unless it is plainly the
// chart's own text, as when a secret only picks a branch.
type secrecy struct {
	chart                       *Resolved
	hasSecrets, hasPrivateFiles bool
	// secretWords are in lower case. publicTexts are the chart's files and what else it is given in the open.
	secretWords func() map[string]bool
	publicTexts func() []string
	verdicts    map[string]bool
}

func (r *Resolved) secrecyOf(rendering *Rendering) *secrecy {
	request := rendering.Request
	// The given and the twin values share all that is public.
	inputs := []*manifest.Object{{Value: r.values.Given}}
	if r.values.Twin != nil {
		inputs[0].Marks = manifest.Differences(r.values.Given, r.values.Twin, manifest.Secret, nil)
	}
	names := &manifest.Object{Value: map[string]any{"name": request.Release, "namespace": request.Namespace}}
	twinNames := map[string]any{
		"name": cmp.Or(request.TwinRelease, request.Release), "namespace": cmp.Or(request.TwinNamespace, request.Namespace),
	}
	names.Marks = manifest.Differences(names.Value, twinNames, manifest.Secret, nil)
	inputs = append(inputs, names)
	for _, each := range rendering.answers {
		inputs = append(inputs, each.found...)
	}
	s := &secrecy{chart: r, verdicts: map[string]bool{}}
	s.hasPrivateFiles = len(r.links) > 0 && slices.ContainsFunc(r.loaded.Files, r.links.isPrivate)
	s.hasSecrets = s.hasPrivateFiles || slices.ContainsFunc(inputs, (*manifest.Object).HasSecrets)
	s.secretWords = sync.OnceValue(func() map[string]bool { return r.secretWordsOf(inputs) })
	s.publicTexts = sync.OnceValue(func() []string { return r.publicTextsOf(inputs) })
	return s
}

func (r *Resolved) secretWordsOf(inputs []*manifest.Object) map[string]bool {
	var texts []string
	for _, file := range r.loaded.Files {
		if r.links.isPrivate(file) {
			texts = append(texts, manifest.PartsOf(string(file.Data))...)
		}
	}
	for _, input := range inputs {
		texts = append(texts, input.SecretTexts()...)
	}
	words := map[string]bool{}
	for _, word := range secret.Words(strings.ToLower(strings.Join(texts, " "))) {
		words[word] = true
	}
	return words
}

func (r *Resolved) publicTextsOf(inputs []*manifest.Object) (texts []string) {
	for _, input := range inputs {
		twin, _ := json.Marshal(input.Twin(manifest.Secret)) // A decoded value always encodes.
		texts = append(texts, string(twin))
	}
	for _, template := range r.Templates() {
		texts = append(texts, template.Name)
	}
	for _, p := range r.enabled {
		for _, file := range slices.Concat(p.templates, p.files) {
			if !file.isCRD && !r.links.isPrivate(&common.File{Name: file.name, Data: file.data}) {
				texts = append(texts, string(file.data))
			}
		}
	}
	for _, file := range r.loaded.Files {
		if name := path.Base(file.Name); (name == "values.yaml" || name == "Chart.yaml") && !r.links.isPrivate(file) {
			texts = append(texts, string(file.Data))
		}
	}
	return texts
}

// isPublic reports whether a word is written in the open, and is no part of a secret.
func (s *secrecy) isPublic(word string) bool {
	verdict, isKnown := s.verdicts[word]
	if !isKnown {
		has := func(text string) bool { return secret.Has(text, word) }
		verdict = !s.secretWords()[strings.ToLower(word)] && slices.ContainsFunc(s.publicTexts(), has)
		s.verdicts[word] = verdict
	}
	return verdict
}

func (s *secrecy) isPublicText(text string) bool {
	return len(secret.Spans(text, s.isPublic)) == 0
}

// concealedError is one of Helm's errors without its secrets.
type concealedError struct {
	shown    string
	original error
}

func (e *concealedError) Error() string {
	return e.shown
}

// plainWord matches what Helm's own sentences and positions are made of, and what an encoded value hardly ever is.
var plainWord = regexp.MustCompile(`^(?:[A-Z]?[a-z]{1,15}|[A-Z]{2,4}|\d{1,4})$`)

// conceal masks the words of an error that the twin's error, if there is one, does not share.
func (s *secrecy) conceal(err error, twin string) error {
	if !s.hasSecrets || sandbox.IsPastLimit(err) {
		return err
	}
	isInTwin := secret.WordsIn(twin)
	spans := secret.Spans(err.Error(), func(word string) bool {
		isPlain := twin == "" && plainWord.MatchString(word) && !s.secretWords()[strings.ToLower(word)]
		return isInTwin(word) || isPlain || s.isPublic(word)
	})
	// Helm's position stays whole, whatever its numbers and names.
	position := errorPosition.FindString(err.Error())
	return &concealedError{shown: position + secret.HideAll(err.Error()[len(position):], spans), original: err}
}

var (
	errorPosition = regexp.MustCompile(`^(?:\w+ error at \(|template: )?[^\s(:"]+/templates/[^:()"\n]+(?::\d+)*`)
	// quotedValue matches where the schema's library quotes a string that it refuses.
	quotedValue = regexp.MustCompile(`(?m)^(\s*- at '[^']*': )'.*' (does not match pattern '|is not valid [\w-]+)(?:: .*)?`)
)

// concealSchemaError leaves out each refused string, since a value that was given in the open may be meant for a Secret.
func (s *secrecy) concealSchemaError(text, twin string) error {
	original := errors.New(text)
	if s.chart.readsOutside {
		const shown = "the values do not meet its schema, which refers to a file outside the repository and so is not quoted"
		return &concealedError{shown: shown, original: original}
	}
	withoutValues := func(text string) string { return quotedValue.ReplaceAllString(text, "${1}the value $2") }
	return &concealedError{shown: s.conceal(errors.New(withoutValues(text)), withoutValues(twin)).Error(), original: original}
}
