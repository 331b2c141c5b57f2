package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
)

// The rules about admission, and about what becomes of an object once it is stored.
var (
	AdmissionDenied = finding.Rule{
		Name: "admission-denied", Severity: finding.Error,
		Summary: "An admission policy or a ResourceQuota refuses an object.",
		Reason: "A policy binds from when it is stored, so it can refuse the next upgrade of its own chart. " +
			"It is a warning if the binding only warns.",
	}
	PodRefused = finding.Rule{
		Name: "pod-refused", Severity: finding.Error,
		Summary: "The server takes a workload, and refuses the Pods or claims that its controller makes.",
		Reason: "Validation, Pod Security, a LimitRange, a quota or a policy can do so. Helm reports success unless it waits. " +
			"A rollout that has no room in its quota for one more Pod never starts.",
	}
	WebhookUnavailable = finding.Rule{
		Name: "webhook-unavailable", Severity: finding.Error, Command: "chart",
		Summary: "A webhook that fails closed is asked about an object before its Service can answer.",
		Reason:  "It is a warning where a retry heals it, and for a webhook that is asked about its own Pods.",
	}
	BrokenReference = finding.Rule{
		Name: "broken-reference", Severity: finding.Warning, Command: "chart",
		Summary: "An object names another, or a key or a port, that is not there, and the tree shows what was meant.",
		Reason: "So does a Service whose selector just misses the Pods beside it. " +
			"A name that an operator, a Job or a person may make is no finding.",
	}
	BrokenContainer = finding.Rule{
		Name: "broken-container", Severity: finding.Warning,
		Summary: "The server takes a container that the kubelet cannot run as it is meant.",
		Reason:  "Its image is no valid reference, it runs as root under `runAsNonRoot`, or a probe names a port that it lacks.",
	}
)

// Subject is what an answer of admission is about.
type Subject struct {
	Object *manifest.Object
	// Made is the kind that the object's controller makes from the template at a path, or "" for the object itself.
	Made     string
	Template manifest.Path
	// When starts the message, if the answer holds only at some time.
	When string
}

func (s Subject) noun() string {
	if s.Made == "" {
		return "this " + s.Object.Kind()
	}
	return fmt.Sprintf("the %ss of this %s", s.Made, s.Object.Kind())
}

// isKnown reports whether all values are, since any of them may decide what admission says.
func (s Subject) isKnown(options Options) bool {
	isUnknown := func(path manifest.Path) bool { return s.Object.IsMarked(manifest.Unknown, path) }
	inputs := []manifest.Path{s.Template, manifest.Keys("metadata", "name"), manifest.Keys("spec", "volumeClaimTemplates")}
	return !slices.ContainsFunc(inputs, isUnknown) && options.Sender.IsCertain == nil
}

// Decision is what a policy or a quota says.
type Decision struct {
	// By is its kind and name.
	By, Message string
	// MayQuoteSecret is set if it has read one besides the object.
	MayQuoteSecret bool
}

// Decisions reports what policies and quotas say.
func Decisions(subject Subject, denials, warnings []Decision, options Options) (findings []finding.Finding) {
	object := subject.Object
	if !subject.isKnown(options) {
		return nil
	}
	rule, at := AdmissionDenied, manifest.Keys("kind")
	if subject.Made != "" {
		rule, at = PodRefused, subject.Template
	}
	report := func(verb string, decision Decision) finding.Finding {
		message := fmt.Sprintf("%sthe %s %s %s", subject.When, decision.By, verb, subject.noun())
		if !decision.MayQuoteSecret && object.Kind() != "Secret" && !object.IsMarked(manifest.Secret, nil) {
			message += ": " + decision.Message
		}
		found := object.Finding(rule, at, message, "change it to meet that, or change the "+decision.By)
		if options.Previous != nil {
			found.About = finding.AboutStored
		}
		return found.Because(decision.By)
	}
	for _, decision := range denials {
		findings = append(findings, report("refuses", decision))
	}
	for _, decision := range warnings {
		findings = append(findings, report("warns about", decision).AsWarning())
	}
	return findings
}

// RefusedToMake reports the server's errors for an object that a controller makes.
func RefusedToMake(subject Subject, made map[string]any, errs field.ErrorList, options Options) []finding.Finding {
	if !subject.isKnown(options) {
		return nil
	}
	p := newPass(subject.Object, subject.Object.Kind(), options)
	p.builtIn = true
	for _, err := range errs {
		inMade := ResourceErrorPath(err, made)
		path := slices.Concat(subject.Template, inMade)
		for len(path) > len(subject.Template) && !p.has(path) {
			path = path.Parent()
		}
		shown := *err
		if p.isSecret(path) || p.object.IsMarked(manifest.Secret, manifest.Keys("metadata", "name")) {
			shown.BadValue = secret.Mask
		}
		shown.Detail = withoutStructs(err.Detail)
		message := fmt.Sprintf("the API server refuses %s: %s: %s", subject.noun(), dotted(inMade), ErrorBody(&shown))
		p.report(PodRefused, path, message, "change it to meet what the message asks", p.errorCause(serverError{err, path}))
	}
	return p.findings
}

// LaterConflict reports a field that a controller takes over, so that the next server-side apply is refused.
func LaterConflict(object *manifest.Object, path manifest.Path, owner string) finding.Finding {
	message := fmt.Sprintf("%s takes %s over, and server-side apply then refuses to upgrade this %s",
		owner, dotted(path), object.Kind())
	return object.Finding(fieldConflictRule, path, message, "leave the field out").Because("controller")
}

// UnknownPolicy returns the note for a policy that matches an object, and that was not run.
func UnknownPolicy(name string) finding.Note {
	message := "what the " + name + " says, which turns on who asks or on what is not known"
	return finding.Note{Kind: finding.Unchecked, Message: message}
}
