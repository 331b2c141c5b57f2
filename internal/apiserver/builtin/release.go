package builtin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// Feature gates make the linked code behave as an older release. What they miss is here, in
// relaxed.go, laterdrops.go and matchconditions.go.

// dropGatedOff removes the fields that the release gates off and the linked code would keep.
func (w *write) dropGatedOff(context.Context) field.ErrorList {
	kind := w.endpoint.kind
	release := w.endpoint.release
	gatedOff := func(object map[string]any) []catalog.Field {
		return slices.DeleteFunc(catalog.Unstored(kind, object, release), func(f catalog.Field) bool { return !f.History.GateRemoved })
	}
	// A field that is stored already stays, as it does on a server whose gate was once on.
	if len(gatedOff(w.request.Object)) == 0 || len(gatedOff(w.request.Stored)) > 0 {
		return nil
	}
	printed, err := w.endpoint.print(w.object)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	for _, unstored := range gatedOff(printed) {
		unstored.Path.Delete(printed)
	}
	trimmed, err := w.endpoint.read(printed)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	w.object = trimmed.(object)
	return nil
}

// blameImageVolumes names the image of each volume that its gate removed whole, in place of the lists that shrank.
func (w *write) blameImageVolumes(pruned []string, stored map[string]any) []string {
	images := func(object map[string]any) (paths []string) {
		for _, unstored := range catalog.Unstored(w.endpoint.kind, object, w.endpoint.release) {
			if unstored.Path.LastKey() == "image" {
				paths = append(paths, strings.TrimPrefix(unstored.Path.String(), "."))
			}
		}
		return paths
	}
	written := images(w.request.Object)
	if len(written) == 0 || len(images(stored)) > 0 {
		return pruned
	}
	isEmptiedList := func(path string) bool {
		return strings.HasSuffix(path, ".volumes") || strings.HasSuffix(path, ".volumeMounts")
	}
	return append(slices.DeleteFunc(pruned, isEmptiedList), written...)
}

// laterCheck is an error that only the releases from since on give.
type laterCheck struct {
	since kube.Version
	// kind is "" for all kinds. The pattern matches "field: type of error: detail".
	kind, pattern string
}

var laterChecks = []laterCheck{
	{since: 30, pattern: `\.projected\.path: FieldValueInvalid`},
	{since: 31, kind: "PersistentVolume", pattern: `^spec\.volumeAttributesClassName: FieldValue(Invalid|Required)`},
	{since: 31, kind: "PersistentVolume", pattern: `^spec\.csi: FieldValueRequired: .*volumeAttributesClassName`},
	{since: 33, pattern: `\.nodeSelectorTerms\[\d+\]\.matchExpressions\[\d+\]\.values\[\d+\]: FieldValueInvalid`},
	{since: 33, kind: "StatefulSet", pattern: `^spec\.serviceName: FieldValueInvalid: (a lowercase|must)`},
	{since: 34, kind: "StatefulSet", pattern: `^spec\.volumeClaimTemplates\[`},
	{since: 34, kind: "StatefulSet", pattern: `^spec\.template\.spec\b`},
	{since: 34, kind: "HorizontalPodAutoscaler", pattern: `\.(scaleTargetRef|describedObject)\.apiVersion: `},
	{since: 34, pattern: `\.volumeDevices: FieldValueForbidden: when .hostUsers. is false`},
	{since: 36, pattern: `\.initContainers\[\d+\]\.resizePolicy\[\d+\]\.restartPolicy: .* for non-sidecar initContainers`},
	{since: 37, pattern: `template\.spec\.volumes\[\d+\]\.image\.reference: FieldValueRequired`},
}

// alwaysChecked is what a StatefulSet checks in its pod's spec, also where it leaves the rest to the pods.
const alwaysChecked = `^spec\.template\.spec\.(restartPolicy: FieldValueNotSupported|activeDeadlineSeconds: FieldValueForbidden)`

// releaseErrors returns what turns the errors of the linked validation into those of the release.
// It reads the object now, before the strategy drops what the release would refuse.
func (w *write) releaseErrors() func(field.ErrorList) field.ErrorList {
	var former field.ErrorList
	if w.endpoint.release < kube.Newest {
		former = slices.Concat(w.formerErrors(), w.matchConditionErrors())
	}
	return func(errs field.ErrorList) field.ErrorList {
		return slices.DeleteFunc(slices.Concat(errs, former), w.isLaterCheck)
	}
}

func (w *write) isLaterCheck(err *field.Error) bool {
	text := fmt.Sprintf("%s: %s: %s", err.Field, string(err.Type), err.Detail)
	return slices.ContainsFunc(laterChecks, func(check laterCheck) bool {
		applies := w.endpoint.release < check.since && (check.kind == "" || check.kind == w.endpoint.kind.Kind)
		return applies && regexp.MustCompile(check.pattern).MatchString(text) && !regexp.MustCompile(alwaysChecked).MatchString(text)
	})
}
