package dropdowns

import (
	"maps"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"

	"github.com/cozystack/crdgate/markers/options"
)

type annotation struct{ key, value string }

// keepHandWritten leaves what a person wrote in the form that they chose, since a console may read only that one.
func (t *Tracer) keepHandWritten(generated map[string]string, claims []claim) map[string]string {
	written := map[string]string{}
	onlyByHand := t.Format == ""
	for _, c := range claims {
		if c.handWritten == nil {
			onlyByHand = false
		} else {
			written[c.handWritten.key] = c.handWritten.value
		}
	}
	if onlyByHand {
		return written
	}
	delete(written, options.FieldsKey) // Its entries are merged with the markers'.
	maps.Copy(written, generated)
	return written
}

// handWrittenClaims reads the annotations that +kubebuilder:metadata puts on a kind. They count as
// markers on the kind itself.
func (t *Tracer) handWrittenClaims(root crd.TypeIdent) (claims []claim) {
	info := t.parser.Types[root]
	for _, value := range info.Markers["kubebuilder:metadata"] {
		metadata, _ := value.(crdmarkers.Metadata)
		for _, written := range metadata.Annotations {
			key, text, _ := strings.Cut(written, "=")
			if !options.IsKey(key) {
				continue
			}
			at := t.annotationComment(root, key, text)
			fields, err := options.Parse(map[string]string{key: text})
			if err != nil {
				t.Problems.Add(at, strings.ReplaceAll(err.Error(), "\n", "; "))
			}
			for _, field := range fields {
				if err := options.CheckSource(field.Source, t.Sources...); err != nil {
					t.Problems.Add(at, err.Error())
				}
				claims = append(claims, claim{field: field, at: at, handWritten: &annotation{key, text}})
			}
		}
	}
	return claims
}

// annotationComment finds the comment above a type that sets an annotation, or else the type itself.
func (t *Tracer) annotationComment(root crd.TypeIdent, key, text string) position {
	info := t.parser.Types[root]
	withKey, withText := info.RawSpec.Pos(), info.RawSpec.Pos()
	for _, group := range info.RawFile.Comments {
		for _, comment := range group.List {
			if comment.Pos() < info.RawSpec.Pos() && mentionsAnnotation(comment.Text) && strings.Contains(comment.Text, key) {
				withKey = comment.Pos()
				if strings.Contains(comment.Text, key+"="+text) {
					withText = withKey
				}
			}
		}
	}
	return root.Package.Fset.Position(min(withKey, withText))
}
