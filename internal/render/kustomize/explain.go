package kustomize

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
)

const buildHint = "correct it; until then nothing of this build is applied"

// explain turns a failure into findings. kustomize's errors have no types and no lines, so the survey looks for the cause.
func (s *survey) explain(ctx context.Context, err error) []finding.Finding {
	ctx = sandbox.SharingTime(ctx)
	findings := slices.Clone(s.suspects)
	for _, file := range s.resources {
		own := s.explainResource(ctx, file)
		if len(own) > 0 {
			s.broken = append(s.broken, file.path)
		}
		findings = append(findings, own...)
	}
	if len(findings) > 0 {
		return findings
	}
	// Some wrappers quote the error beneath them.
	message := strings.ReplaceAll(err.Error(), `\`, "")
	explanations := []func(string) []finding.Finding{s.explainKustomization, s.explainPatch, s.explainRepeat, s.explainGenerator}
	for _, explanation := range explanations {
		if findings := explanation(message); len(findings) > 0 {
			return findings
		}
	}
	summary := "the build fails: " + s.summarize(message)
	if file := s.innermost(message); file != nil && file.top().Object != nil {
		return []finding.Finding{report(file.top(), summary, buildHint).Because(file.path)}
	}
	return []finding.Finding{s.atPath(summary, buildHint)}
}

func (s *survey) explainResource(ctx context.Context, f *file) (findings []finding.Finding) {
	if repeated := repeatedKeys(f.objects); len(repeated) > 0 {
		return repeated
	}
	_, err := worker.Parse.Run(ctx, "", f.data)
	if err == nil {
		return nil
	}
	if len(f.unreadable) > 0 {
		return syntaxFindings(f)
	}
	message := "the document is not a Kubernetes object: it needs a kind and a metadata.name"
	hint := "add them, or take the file out of resources"
	if !f.isListed {
		hint = "Flux reads every YAML file of a folder without a kustomization.yaml: add one, or list this file in .sourceignore"
	}
	for _, object := range f.objects {
		if object.Kind() == "" || object.Name() == "" {
			found := report(manifest.Spot{Object: object}, message, hint).Because(f.path)
			found.Excerpt = finding.Excerpt{} // A file of values may start with a password.
			return []finding.Finding{found}
		}
	}
	found := rules.KustomizeBuild.InFile(f.place.Name, "kustomize cannot read the file: "+s.summarize(err.Error()), hint)
	found.Revision = f.place.Revision
	return []finding.Finding{found.Because(f.path)}
}

func repeatedKeys(objects []*manifest.Object) (findings []finding.Finding) {
	for _, object := range objects {
		for _, found := range rules.RepeatedKeys(object, "kustomize refuses that") {
			found.Rule, found.Severity = rules.KustomizeBuild.Name, rules.KustomizeBuild.Severity
			findings = append(findings, found)
		}
	}
	return findings
}

func syntaxFindings(f *file) (findings []finding.Finding) {
	for _, unreadable := range f.unreadable {
		found := unreadable.Finding()
		found.Rule = rules.KustomizeBuild.Name
		findings = append(findings, found)
	}
	return findings
}

var faultyField = regexp.MustCompile(`unknown field "([^"]+)"|struct field \S*?(\w+) of type`)

func (s *survey) explainKustomization(message string) []finding.Finding {
	for _, file := range slices.Backward(s.kustomizations) {
		err := new(types.Kustomization).Unmarshal(file.data)
		// Flux drops the unknown fields of the root's, so this may not be what failed.
		if err == nil || strings.Contains(err.Error(), "unknown field") && !strings.Contains(message, err.Error()) {
			continue
		}
		if findings := slices.Concat(syntaxFindings(file), repeatedKeys(file.objects)); len(findings) > 0 {
			return findings
		}
		at := file.top()
		if at.Object == nil {
			return []finding.Finding{rules.KustomizeBuild.InFile(file.place.Name, s.summarize(err.Error()), buildHint).Because(file.path)}
		}
		if match := faultyField.FindStringSubmatch(err.Error()); match != nil {
			paths := at.Path.Descendants(at.Object.Value)
			if i := slices.IndexFunc(paths, func(p manifest.Path) bool { return p.LastKey() == match[1]+match[2] }); i >= 0 {
				at.Path = paths[i]
			}
		}
		return []finding.Finding{report(at, s.summarize(err.Error()), buildHint).Because(file.path)}
	}
	return nil
}

var (
	// A resource's ID is KIND.VERSION.GROUP/NAME.NAMESPACE.
	missingTarget = regexp.MustCompile(`(?:no resource matches strategic merge patch "|no matches for Id )(\w+)\.[^/]*/([^\s";]+)`)
	repeatedID    = regexp.MustCompile(`(?:already registered id: |ID conflict: .*?)(\w+)\.[^/\s]*/([^\s"':]+)`)
	failedPointer = regexp.MustCompile(`(?:missing (?:path|key): "?|testing value |operation for path: ')(/[^\s"':]*)`)
)

func (s *survey) explainPatch(message string) []finding.Finding {
	target := missingTarget.FindStringSubmatch(message)
	pointer := failedPointer.FindStringSubmatch(message)
	for _, p := range s.patches {
		if p.file != nil && len(p.file.unreadable) > 0 {
			findings := syntaxFindings(p.file)
			for i := range findings {
				if p.entry.Key("target", "kind").Text() == "Secret" {
					findings[i].Excerpt = finding.Excerpt{}
				}
			}
			return findings
		}
		if len(p.parts()) == 0 && p.text.Text() != "" {
			return []finding.Finding{report(p.text, "the patch is neither an object nor a list of operations in YAML", buildHint)}
		}
		for _, each := range p.parts() {
			object := each.object
			isUntargeted := p.entry.Key("target").Value() == nil
			switch {
			case target != nil && isUntargeted && object.Kind() == target[1] && strings.HasPrefix(target[2], object.Name()+"."):
				at := each.spot(manifest.Keys("metadata", "name"))
				text := fmt.Sprintf("the patch is for %s, which is not among the resources", object.ID())
				hint := "give it the apiVersion, kind, name and namespace that the object has at this point"
				return []finding.Finding{report(at, text, hint).Because(object.ID())}
			case each.isOperation && isUntargeted:
				return []finding.Finding{report(p.entry, "a JSON patch needs a target", "add a target with the object's kind and name")}
			case pointer != nil && each.isOperation && object.Text("path") == pointer[1]:
				text := "the patch does not apply: " + s.summarize(message)
				hint := "correct the path; add needs the parent to be there, and replace and remove the value itself"
				return []finding.Finding{report(each.spot(manifest.Keys("path")), text, hint).Because(pointer[1])}
			case each.within == nil && strings.Contains(message, "already defined") && len(object.Misreadings()) > 0:
				return repeatedKeys([]*manifest.Object{object})
			}
		}
	}
	return nil
}

func (s *survey) explainRepeat(message string) []finding.Finding {
	id := repeatedID.FindStringSubmatch(message)
	if id == nil {
		return nil
	}
	earlier := map[string]*input{}
	for _, in := range s.inputs {
		isNamed := slices.ContainsFunc(in.names, func(name string) bool { return strings.HasPrefix(id[2], name+".") })
		if in.kind != id[1] || !isNamed {
			continue
		}
		key := in.namespace + "/" + in.lastName()
		if first := earlier[key]; first != nil {
			other := report(first.Spot, "", "")
			text := fmt.Sprintf("%s/%s is in the build twice; the other is at %s:%d", in.kind, in.names[0], other.File, other.Line)
			if first.Object == in.Object {
				text = fmt.Sprintf("%s/%s is in the build twice, because its file is included twice", in.kind, in.names[0])
			}
			return []finding.Finding{report(in.Spot, text, "remove or rename one; to change an object, use a patch").Because("twice")}
		}
		earlier[key] = in
	}
	return nil
}

var failedMerge = regexp.MustCompile(`Name:"([^"]*)".* (does not exist; cannot merge or replace|exists; behavior must be merge)`)

func (s *survey) explainGenerator(message string) []finding.Finding {
	match := failedMerge.FindStringSubmatch(message)
	for _, in := range slices.Backward(s.inputs) {
		if match == nil || !in.isGenerator || in.names[0] != match[1] {
			continue
		}
		text := fmt.Sprintf("there is no %s/%s to merge with or replace", in.kind, match[1])
		if strings.HasPrefix(match[2], "exists") {
			text = fmt.Sprintf("%s/%s is in the build already", in.kind, match[1])
		}
		return []finding.Finding{report(in.Spot, text, "correct the generator's name, namespace or behavior")}
	}
	return nil
}

var enteredPath = regexp.MustCompile(`(?:accumulation of|merging from|target for) path '([^']*)'`)

// innermost returns the kustomization beneath the root that an error comes from, or nil.
func (s *survey) innermost(message string) *file {
	matches := enteredPath.FindAllStringSubmatch(message, -1)
	if len(matches) == 0 {
		return nil
	}
	folder, _ := worker.Unmounted(matches[len(matches)-1][1])
	name, _ := s.kustomizationIn(folder)
	return s.cache[path.Join(folder, name)]
}

var (
	// wrappers say how kustomize got to the mistake.
	wrappers = regexp.MustCompile(`(?s)^.*(?:(?:accumulation of|merging from|target for) path '[^']*': |accumulating \w+: )`)
	// quotations hold what a person wrote, which may be a Secret's data.
	quotations = regexp.MustCompile("(?s) with config: `.*`| ?\\[patch: .*\\]| (?:in|from) object .*|`[^`]*`|map\\[.*\\]|\\{.*\\}")
	literals   = regexp.MustCompile(`(?s)literal sources?.*`)
	// These errors print a line of an env file, also as a list of its bytes.
	envLine = regexp.MustCompile(`(?s)(env source files?: \[[^\]]*\]): .*`)
)

// summarize cuts an error of kustomize down to its cause, on one line.
func (s *survey) summarize(message string) string {
	message = quotations.ReplaceAllString(wrappers.ReplaceAllString(message, ""), "")
	message = literals.ReplaceAllString(message, "a literal is not KEY=VALUE")
	message = envLine.ReplaceAllString(message, "$1: a line is not KEY=VALUE in UTF-8")
	message = strings.NewReplacer(worker.Mount+string(filepath.Separator), "", worker.Mount, ".").Replace(message)
	return s.conceal(strings.Join(strings.Fields(message), " "))
}
