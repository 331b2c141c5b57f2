package rules

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/manifest"
)

// decodeAlone decodes a value as the newest release would, were it all of a built-in object.
func (p *pass) decodeAlone(path manifest.Path, value any, strict bool) error {
	typed, err := scheme.Scheme.New(p.object.GVK())
	if err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(path.Wrap(value), typed, strict)
}

// undecodable finds the values at or beneath a path that stop decoding, whose error names no field.
func (p *pass) undecodable(path manifest.Path) (found []decode.Undecodable) {
	err := p.decodeAlone(path, p.get(path), false)
	if err == nil || runtime.IsNotRegisteredError(err) {
		return nil
	}
	// A map or a list may be the mistake itself, where a quantity belongs.
	if _, isMap := p.get(path).(map[string]any); isMap && p.decodeAlone(path, map[string]any{}, false) != nil {
		return []decode.Undecodable{{Path: path, Err: err}}
	}
	for _, child := range path.Children(p.value) {
		found = append(found, p.undecodable(child)...)
	}
	if len(found) == 0 && len(path) > 0 {
		return []decode.Undecodable{{Path: path, Err: err}}
	}
	return found
}

func (p *pass) reportBadValue(bad decode.Undecodable) {
	expected := "a whole number"
	hint := "write one, within the range of its field"
	_, isNotBase64 := errors.AsType[base64.CorruptInputError](bad.Err)
	_, isNotTime := errors.AsType[*time.ParseError](bad.Err)
	switch {
	case isNotBase64:
		expected = "base64"
		hint = "encode it, as b64enc does in a template"
		if bad.Path.InSecretData(p.value) {
			hint += `, or move it to "stringData"`
		}
	case isNotTime:
		expected = "a time"
		hint = `write it as "2025-01-31T12:00:00Z"`
	case isQuantityError(bad.Err):
		expected = "a quantity"
		hint = quantityHint(p.text(bad.Path))
	case p.decodeAlone(bad.Path, int64(0), false) != nil:
		expected = "a string"
		hint = "write one"
	}
	message := p.wrongTypeMessage(bad.Path, expected)
	if bad.Path.InSecretData(p.value) {
		message = fmt.Sprintf("%q must be %s; the API server refuses this Secret", bad.Path.LastKey(), expected)
	}
	p.refuse(wrongTypeRule, bad.Path, message, hint)
	p.remove(bad.Path)
}

func isQuantityError(err error) bool {
	return errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) || errors.Is(err, resource.ErrNumeric)
}

var byteSize = regexp.MustCompile(`(?i)^([\d.]+) *([kmgtp])(i?)b?$`)

func quantityHint(written string) string {
	match := byteSize.FindStringSubmatch(written)
	if match == nil {
		return "write a number with no suffix, or with one of m, k, M, G, T, Ki, Mi, Gi and Ti"
	}
	binary := match[1] + strings.ToUpper(match[2]) + "i"
	if match[3] != "" {
		return "write " + binary
	}
	decimal := match[1] + strings.Replace(strings.ToUpper(match[2]), "K", "k", 1)
	return fmt.Sprintf("write %s, or %s for powers of 1000", binary, decimal)
}
