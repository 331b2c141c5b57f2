package rules

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/manifest"
)

// decodeAlone decodes a value as the newest release would, were it all of a built-in object.
func (p *pass) decodeAlone(path manifest.Path, value any) error {
	typed, err := scheme.Scheme.New(p.object.GVK())
	if err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(path.Wrap(value), typed)
}

// undecodable picks the errors that are about a value which its field cannot hold.
func (p *pass) undecodable(answer exchange) (found []decode.Undecodable) {
	for _, refusal := range answer.outcome.Errors {
		path := ResourceErrorPath(refusal, answer.request.Object).Counterpart(answer.request.Object, p.value)
		if len(path) == 0 || !p.has(path) {
			continue
		}
		if err := p.decodeAlone(path, p.get(path)); err != nil && !runtime.IsNotRegisteredError(err) {
			found = append(found, decode.Undecodable{Path: path, Err: err})
		}
	}
	return found
}

func (p *pass) reportBadValue(bad decode.Undecodable) {
	expected := "a whole number"
	hint := "write one, within the range of its field"
	// The decoder's errors have lost their types, so a field is known by what it takes.
	takes := func(value any) bool { return p.decodeAlone(bad.Path, value) == nil }
	switch {
	case takes("a b") && takes(int64(0)):
		expected = "a whole number or a string"
		hint = "write one of those"
	case takes("AA=="):
		expected = "base64"
		hint = "encode it, as b64enc does in a template"
		if bad.Path.InSecretData(p.value) {
			hint += `, or move it to "stringData"`
		}
	case takes("2025-01-31T12:00:00Z"), takes("2025-01-31T12:00:00.000000Z"):
		expected = "a time"
		hint = `write it as "2025-01-31T12:00:00Z"`
	case takes("1Gi"):
		expected = "a quantity"
		hint = p.quantityHint(bad.Path)
	case !takes(int64(0)):
		expected = "another type of value"
		hint = "see kubectl explain for what it takes"
	}
	message := p.wrongTypeMessage(bad.Path, expected)
	if bad.Path.InSecretData(p.value) {
		message = fmt.Sprintf("%q must be %s; the API server refuses this Secret", bad.Path.LastKey(), expected)
	}
	p.refuse(WrongType, bad.Path, message, hint)
	p.remove(bad.Path)
}

var byteSize = regexp.MustCompile(`(?i)^([\d.]+) *([kmgtp])(i?)b?$`)

func (p *pass) quantityHint(path manifest.Path) string {
	match := byteSize.FindStringSubmatch(p.text(path))
	if match == nil || p.isSecret(path) {
		return "write a number with no suffix, or with one of m, k, M, G, T, Ki, Mi, Gi and Ti"
	}
	binary := match[1] + strings.ToUpper(match[2]) + "i"
	if match[3] != "" {
		return "write " + binary
	}
	decimal := match[1] + strings.Replace(strings.ToUpper(match[2]), "K", "k", 1)
	return fmt.Sprintf("write %s, or %s for powers of 1000", binary, decimal)
}
