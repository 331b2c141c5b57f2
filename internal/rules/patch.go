package rules

import (
	"fmt"
	"strconv"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// The rules about what a typed patch refuses or loses.
var (
	UndeclaredKey = finding.Rule{
		Name: "undeclared-key", Severity: finding.Error,
		About:   finding.AboutKey,
		Summary: "A key that the server does not know, where it refuses the object.",
		Reason: "`JSONSchemaProps` is closed, so server-side apply fails with \"field not declared in schema\". " +
			"So it does for a misspelt or misplaced field of any other object, unless a Flux Kustomization drops it first. " +
			"In a CRD, property names, and keys inside `default`, `example` and `enum`, are data and never findings.",
	}
	DroppedKey = finding.Rule{
		Name: "dropped-key", Severity: finding.Error,
		Consequence: finding.StoresOther, About: finding.AboutKey,
		Summary: "A key that the server accepts and then loses.",
		Reason: "The typed patch does not look beneath `items` or `additionalProperties`, so a misspelt bound there vanishes " +
			"without a warning. In a custom resource, it is a field that is pruned on the way to storage, " +
			"as one is that the storage version lacks. In a built-in object, it is a field whose feature gate is off in that release. " +
			"Under client-side apply it is any unknown field, and a list item that the patch loses.",
	}
	WrongType = finding.Rule{
		Name: "wrong-type", Severity: finding.Error,
		About:   finding.AboutType,
		Summary: "A value is of another type than its key takes.",
		Reason:  "The server converts nothing: a quoted number is a string, and an unquoted `1.0` or `off` is not.",
	}
	ListItem = finding.Rule{
		Name: "list-item", Severity: finding.Error,
		Summary: "An item of a keyed list or a set repeats another, or lacks its key.",
		Reason: "Server-side apply merges such lists by key, and refuses what it cannot tell apart. " +
			"The usual cases are a repeated `env` name or port, and two CEL entries with one `rule`.",
	}
)

// advice is what to do about a key that the server does not know.
type advice struct {
	hint string
	// meant is where the value most likely belongs.
	meant manifest.Path
}

func (p *pass) checkPatch(patchType typedpatch.Type, advise func(typedpatch.Fault) advice) {
	// What lies beneath a misspelt key is checked only once the key has been mended.
	for moved := true; moved; {
		moved = false
		for _, fault := range patchType.Check(p.value) {
			switch fault.Kind {
			case typedpatch.Undeclared, typedpatch.Dropped:
				movedThis := p.reportUnknownKey(fault, advise(fault))
				moved = moved || movedThis
			case typedpatch.WrongType:
				p.reportWrongType(fault)
			case typedpatch.BadListItem:
				p.reportListItem(fault)
			case typedpatch.Refused:
				message := "server-side apply cannot build its patch: " + fault.Detail
				p.refuseOnServerSide(ListItem, nil, message, "correct the value that the message names")
			}
		}
	}
}

func (p *pass) reportListItem(fault typedpatch.Fault) {
	if p.isClientSide() {
		return // The item is sent, and validation or the patch answers for it.
	}
	hint := "remove the item, or give it a key of its own"
	if p.builtIn {
		hint = listItemHint(fault, hint)
	}
	p.removed = append(p.removed, fault.Path)
	problem := fmt.Sprintf("this item of %s %s", fault.Path.LastKey(), fault.Detail)
	p.refuseOnServerSide(ListItem, fault.Path, problem+"; server-side apply refuses this "+p.noun, hint)
	p.explain(fault.Path)
}

func (p *pass) reportUnknownKey(fault typedpatch.Fault, advice advice) (moved bool) {
	subject := fmt.Sprintf("%q is not %s", fault.Path.LastKey(), p.expectedKey(fault))
	isDropped := true
	switch {
	case fault.Kind == typedpatch.Dropped:
		p.report(DroppedKey, fault.Path, subject+"; the API server drops it without a warning", advice.hint)
	case p.isClientSide():
		p.report(DroppedKey, fault.Path, subject+"; the API server drops it, and client-side apply succeeds", advice.hint)
	case p.dropsUnknown:
		rule := UndeclaredKey
		rule.Consequence = finding.StoresOther
		p.report(rule, fault.Path, subject+"; Flux drops it without a word, and is Ready", advice.hint)
	default:
		isDropped = false
		p.refuse(UndeclaredKey, fault.Path, subject+"; the API server refuses this "+p.noun, advice.hint)
	}
	// A dropped key is not moved, because the server goes on to validate without it.
	shape := typedpatch.ShapeOf(fault.Value)
	if advice.meant != nil && !p.has(advice.meant) {
		declared := fault.Declared[advice.meant.LastKey()]
		if !isDropped && !p.literal && (declared == shape || declared == "" && shape == typedpatch.Map) {
			p.move(fault.Path, advice.meant)
			return true
		}
		p.explain(advice.meant)
	}
	p.remove(fault.Path)
	return false
}

// expectedKey says what an unknown key fails to be.
func (p *pass) expectedKey(fault typedpatch.Fault) string {
	switch {
	case p.noun == "CRD":
		return "a " + fault.Owner + " field"
	case !p.builtIn && fault.Owner != "ObjectMeta":
		return "declared in the CRD's schema"
	case len(fault.Path) == 1:
		return "a top-level field"
	}
	return "a field of " + placeName(fault.Path.Parent())
}

func (p *pass) wrongTypeMessage(path manifest.Path, expected string) string {
	subject := strconv.Quote(path.LastKey())
	if path[len(path)-1].IsIndex {
		subject = "an item of " + subject
	}
	got := p.describe(path)
	return fmt.Sprintf("%s must be %s, not %s; the API server refuses this %s", subject, expected, got, p.noun)
}

func (p *pass) reportWrongType(fault typedpatch.Fault) {
	hint := "write " + string(fault.Expected) + " here"
	var meant any
	if written, unquoted := p.object.Unquoted(p.written(fault.Path)); unquoted && fault.Expected == typedpatch.String {
		hint = quoteHint(written, fault.Value)
		meant = written
	} else if text, isString := fault.Value.(string); isString && len(text) < 32 {
		var bare any
		err := utilyaml.Unmarshal([]byte(text), &bare)
		if err == nil && typedpatch.ShapeOf(bare) == fault.Expected {
			hint = "remove the quotes: " + text
			meant = bare
		}
	}
	if meant == nil && p.noun == "CRD" {
		hint = wrongKeywordHint(fault, hint)
	}
	if meant == nil && p.builtIn {
		hint = shapeHint(fault, hint)
	}
	if meant != nil && p.isSecret(fault.Path) {
		hint = "remove the quotes"
		if fault.Expected == typedpatch.String {
			hint = "quote it"
		}
	}
	if message := p.wrongTypeMessage(fault.Path, string(fault.Expected)); p.losesLabels(fault.Path) {
		rule := WrongType
		rule.Consequence = finding.StoresOther
		problem, _, _ := strings.Cut(message, "; the API server refuses")
		p.report(rule, fault.Path, problem+"; Flux drops all labels of this "+p.noun+", and is Ready", hint)
	} else {
		p.refuse(WrongType, fault.Path, message, hint)
	}
	if meant == nil {
		p.remove(fault.Path)
		return
	}
	p.replace(fault.Path, meant)
	p.explain(fault.Path)
}

func quoteHint(written string, read any) string {
	return fmt.Sprintf("quote it: %q; unquoted, kubectl reads %s as %s", written, written, describeRead(read))
}

func describeRead(value any) string {
	if _, isBool := value.(bool); isBool {
		return fmt.Sprintf("the boolean %v", value)
	}
	return "the number " + manifest.Describe(value)
}
