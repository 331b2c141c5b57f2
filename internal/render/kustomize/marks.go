package kustomize

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
)

// Amend implements manifest.Origin.
func (o *origin) Amend(found finding.Finding, path manifest.Path) finding.Finding {
	before, _ := path.Get(o.built)
	text, _ := before.(string)
	if o.isSubstituted && strings.Contains(text, "${") && found.About == finding.AboutType {
		found.Hint = "the type is that of the text after substitution. " + quoteHint
	}
	return found
}

// isOwn reports whether the value at a path is as its input has it, and public there.
func (o *origin) isOwn(path manifest.Path) bool {
	if o.input.isGenerator {
		return false
	}
	at := follow(path, o.built, o.input.Spot, true)
	built, _ := path.Get(o.built)
	_, isText := built.(string)
	isSame := !isText && len(path.Children(o.built)) > 0 || reflect.DeepEqual(built, at.at.Value())
	isMarked := slices.ContainsFunc(o.input.Object.Marks, func(mark manifest.Mark) bool { return at.at.Path.Within(mark.Path) })
	return at.depth == len(path) && isSame && !isMarked
}

// marks returns those of a built object: its input's, and where the build has copied something secret or unknown into it.
func (o *origin) marks(taints []manifest.Taint) []manifest.Mark {
	marks := manifest.Inherit(o.built, slices.Concat(taints, o.input.Object.Taints(nil)), o.isOwn)
	if !o.input.isGenerator || o.input.kind != "Secret" {
		return marks
	}
	// In an env file, each further line of a long value becomes a key, with no value but base64's padding.
	for key, value := range manifest.DataOf(o.built) {
		if strings.Trim(value, `="`) == "" {
			marks = append(marks, manifest.Mark{Path: manifest.Keys("data", key), Kind: manifest.Secret, InKey: true})
		}
	}
	return marks
}

// taints returns what the build may copy into any object: the marked settings of the Flux object, and what a replacement
// or a var can take out of a Secret.
func (s *survey) taints() (taints []manifest.Taint) {
	if object := s.flux.Object; object != nil {
		// Variables are followed one by one.
		settings := slices.DeleteFunc(s.flux.Path.Children(object.Value), func(path manifest.Path) bool {
			return path.LastKey() == "postBuild"
		})
		taints = object.Taints(settings...)
	}
	if source := s.argoSource(); source.Object != nil {
		taints = source.Object.Taints(source.Key("kustomize").Path)
	}
	if !s.copiesValues {
		return taints
	}
	for _, text := range s.secrets() {
		// A delimiter takes a part.
		for _, part := range append(secret.Words(text), text) {
			taints = append(taints, manifest.Taint{Kind: manifest.Secret, Text: part})
		}
	}
	slices.SortStableFunc(taints, func(a, b manifest.Taint) int { return len(b.Text) - len(a.Text) })
	return taints
}

// secrets returns the values that the build gives to Secrets, plain and encoded.
func (s *survey) secrets() (secrets []string) {
	plain := slices.Clone(s.generatedSecrets)
	collect := func(object *manifest.Object) {
		for _, path := range (manifest.Path{}).Descendants(object.Value) {
			if value, _ := path.Get(object.Value); len(path.Children(object.Value)) == 0 && object.IsSecret(path) {
				plain = append(plain, manifest.Scalars(value)...)
			}
		}
	}
	for _, in := range s.inputs {
		if in.kind == "Secret" && !in.isGenerator {
			collect(in.Object)
		}
	}
	for _, p := range s.patches {
		for _, each := range p.parts() {
			collect(each.object)
		}
	}
	for _, text := range plain {
		secrets = append(secrets, text, base64.StdEncoding.EncodeToString([]byte(text)))
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(decoded) {
			secrets = append(secrets, string(decoded))
		}
	}
	return secrets
}

// conceal masks the build's secrets in words that may quote them.
func (s *survey) conceal(text string) string {
	secrets := s.secrets()
	for _, taint := range s.taints() {
		if taint.Kind == manifest.Secret {
			secrets = append(secrets, taint.Text)
		}
	}
	return secret.TextsOf(secrets...).Hide(text)
}

// commonMarks returns those that a commonMetadata brings to each object.
func commonMarks(common manifest.Spot) (marks []manifest.Mark) {
	if common.Object == nil {
		return nil
	}
	for _, mark := range common.Object.Marks {
		if mark.Path.Within(common.Path) {
			mark.Path = slices.Concat(manifest.Keys("metadata"), mark.Path[len(common.Path):])
			marks = append(marks, mark)
		}
	}
	return marks
}

//nolint:staticcheck // kustomize still takes vars.
func mayCopyFromSecret(k types.Kustomization) bool {
	for _, each := range k.Replacements {
		if each.Source == nil || each.Source.Kind == "" || each.Source.Kind == "Secret" {
			return true
		}
	}
	return len(k.Transformers) > 0 || slices.ContainsFunc(k.Vars, func(each types.Var) bool { return each.ObjRef.Kind == "Secret" })
}
