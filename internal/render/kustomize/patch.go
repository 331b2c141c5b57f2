package kustomize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/cozystack/crdgate/internal/manifest"
)

// patch is an entry of a list of patches.
type patch struct {
	entry manifest.Spot
	// text is the spot of an inline patch, and file is set for any other.
	text  manifest.Spot
	file  *file
	parts func() []part
}

// part is a document of a strategic merge patch, or an operation of a JSON patch.
type part struct {
	object      *manifest.Object
	isOperation bool
	// within is the string that holds it, if it has no lines of its own.
	within *manifest.Spot
}

func (p part) spot(at manifest.Path) manifest.Spot {
	if p.within != nil {
		return *p.within
	}
	return manifest.Spot{Object: p.object, Path: at}
}

func (s *survey) addPatches(folder string, first int, lists ...manifest.Spot) {
	for _, list := range lists {
		for _, entry := range list.Items() {
			p := &patch{entry: entry, text: entry.Key("patch")}
			name := cmp.Or(entry.Text(), entry.Key("path").Text())
			if isInline(name) {
				p.text = entry
			} else if location := path.Join(folder, name); name != "" && s.files.source != nil && s.files.isFile(location) {
				p.file = s.read(location)
			}
			s.checkLimits(p.text)
			p.parts = sync.OnceValue(p.readParts)
			s.patches = append(s.patches, p)
			s.addEdit(first, p.claims)
		}
	}
}

// checkLimits refuses inline YAML whose aliases kustomize would expand without end.
func (s *survey) checkLimits(text manifest.Spot) {
	if !strings.Contains(text.Text(), "*") {
		return
	}
	_, unreadable := decodeText(text.Text())
	for _, err := range unreadable {
		if err.PastLimit {
			found := err.Finding()
			s.refusals = append(s.refusals, text.Object.Finding(manifest.LimitRule, text.Path, found.Message, found.Hint))
		}
	}
}

func (p *patch) readParts() (parts []part) {
	var documents []*manifest.Decoded
	var within *manifest.Spot
	if p.file != nil {
		documents = p.file.documents
	} else {
		documents, _ = decodeAll(p.text.Embedded())
	}
	if len(documents) == 0 {
		documents, _ = decodeText(p.text.Text())
		within = &p.text
	}
	for _, document := range documents {
		for _, object := range document.Objects() {
			parts = append(parts, part{object: object, within: within})
		}
		operations, _ := document.Value.([]any)
		for i, operation := range operations {
			fields, _ := operation.(map[string]any)
			object := &manifest.Object{Value: fields, Document: document, Root: manifest.Path{}.Index(i)}
			parts = append(parts, part{object: object, isOperation: true, within: within})
		}
	}
	return parts
}

func (p *patch) claims(o *origin, at manifest.Path) (claims []claim) {
	target := p.entry.Key("target")
	hasTarget := target.Value() != nil
	if hasTarget && !o.isSelectedBy(target) {
		return nil
	}
	for _, each := range p.parts() {
		var found claim
		switch {
		case each.isOperation:
			found = operationClaim(each.object, o.built, at)
		case !isIdentity(at) && (hasTarget || o.isNamedBy(each.object)):
			found = follow(at, o.built, manifest.Spot{Object: each.object}, false)
		}
		if found.depth > 0 {
			found.at = each.spot(found.at.Path)
			claims = append(claims, found)
		}
	}
	return claims
}

// isIdentity reports whether a strategic merge patch has the path only to name its object.
func isIdentity(at manifest.Path) bool {
	return slices.Contains([]string{".apiVersion", ".kind", ".metadata", ".metadata.name", ".metadata.namespace"}, at.String())
}

func (o *origin) namespaces() []string {
	return []string{o.input.namespace, o.input.Key("metadata", "namespace").Text()}
}

func (o *origin) isNamedBy(patch *manifest.Object) bool {
	namespace := patch.Text("metadata", "namespace")
	inNamespace := namespace == "" || slices.Contains(o.namespaces(), namespace)
	return patch.Kind() == o.input.kind && slices.Contains(o.input.names, patch.Name()) && inNamespace
}

func (o *origin) isSelectedBy(target manifest.Spot) bool {
	built := &manifest.Object{Value: o.built}
	gvk := built.GVK()
	for key, values := range map[string][]string{
		"group": {gvk.Group}, "version": {gvk.Version}, "kind": {gvk.Kind}, "name": o.input.names, "namespace": o.namespaces(),
	} {
		text := target.Key(key).Text()
		if pattern, err := regexp.Compile("^(?:" + text + ")$"); text != "" && err == nil {
			if !slices.ContainsFunc(values, pattern.MatchString) {
				return false
			}
		}
	}
	metadata := manifest.Spot{Object: built}.Key("metadata")
	return selects(target.Key("labelSelector"), metadata.Key("labels")) &&
		selects(target.Key("annotationSelector"), metadata.Key("annotations"))
}

func selects(selector, entries manifest.Spot) bool {
	set := labels.Set{}
	written, _ := entries.Value().(map[string]any)
	for key := range written {
		set[key] = entries.Key(key).Text()
	}
	parsed, err := labels.Parse(selector.Text())
	return err == nil && parsed.Matches(set)
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// operationClaim returns the claim of a JSON patch's operation that is at or above the path, or one with no depth.
func operationClaim(operation *manifest.Object, built any, at manifest.Path) claim {
	tokens := strings.Split(operation.Text("path"), "/")[1:]
	verb := operation.Text("op")
	if len(tokens) > len(at) || verb == "test" {
		return claim{}
	}
	value := manifest.Spot{Object: operation}.Key("value")
	for i, token := range tokens {
		step := at[i]
		built, _ = manifest.Path{step}.Get(built)
		isLast := i == len(tokens)-1
		matches := unescapePointer.Replace(token) == step.Key
		switch {
		case step.IsIndex && isLast && (verb == "add" || verb == "replace"):
			// Other operations may have moved the item since.
			matches = isSameItem(value.Value(), built)
		case step.IsIndex:
			matches = token == strconv.Itoa(step.Index) && (!isLast || verb != "remove")
		}
		if !matches {
			return claim{}
		}
	}
	if _, hasValue := operation.Value["value"]; !hasValue {
		return claim{at: manifest.Spot{Object: operation}.Key("path"), depth: len(tokens), replaces: true}
	}
	found := follow(at[len(tokens):], built, value, true)
	found.depth += len(tokens)
	found.replaces = true
	return found
}

// isInline tells YAML from a path, in a list that takes both.
func isInline(entry string) bool {
	return strings.ContainsAny(entry, "\n{")
}
