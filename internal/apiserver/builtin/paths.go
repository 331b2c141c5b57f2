package builtin

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/manifest"
)

// renaming maps a path as validation gives it to the path in a manifest.
type renaming struct {
	// kind is an apiVersion and a kind, or "" for all.
	kind     string
	from, to string
	// alias is set where both paths exist in a manifest, so that it depends on which one was written.
	alias bool
}

var renamings = []renaming{
	{from: `(^|\.)template\.(labels|annotations)\b`, to: "${1}template.metadata.$2"},
	{from: `spec\.securityContext\.(hostNetwork|hostPID|hostIPC|hostUsers|shareProcessNamespace)$`, to: "spec.$1"},
	{from: `spec\.serviceAccountName$`, to: "spec.serviceAccount", alias: true},
	{from: `\.cephFS\b`, to: ".cephfs"},
	{from: `\.downwarAPI$`, to: ".downwardAPI"},
	{from: `metadata\.uID$`, to: "metadata.uid"},
	{from: `(podAffinityTerm|Execution\[\d+\])\.namespace$`, to: "$1.namespaces"},
	{from: `spec\.resources\[storage\]$`, to: "spec.resources.requests[storage]"},
	{from: `spec\.overhead\.limits\b`, to: "spec.overhead"},
	// A Pod's requests default to its limits.
	{kind: "v1 Pod", from: `\.resources\.requests\[`, to: ".resources.limits[", alias: true},
	{kind: "node.k8s.io/v1 RuntimeClass", from: `^overhead\.limits\b`, to: "overhead.podFixed"},
	{kind: "v1 Node", from: `^metadata\.taints\b`, to: "spec.taints"},
	{kind: "v1 Secret", from: `^data\b`, to: "stringData", alias: true},
	{kind: "v1 Service", from: `^spec\.clusterIPs(\[0\])?$`, to: "spec.clusterIP", alias: true},
	{kind: "v1 PersistentVolume", from: `^spec\.persistentvolumesource$`, to: "spec"},
	{kind: "networking.k8s.io/v1 Ingress", from: `([bB]ackend)\.port\b`, to: "$1.service.port"},
	{
		kind: "autoscaling/v1 HorizontalPodAutoscaler", from: `^spec\.metrics\[\d+\]\.resource\.target\.averageUtilization$`,
		to: "spec.targetCPUUtilizationPercentage", alias: true,
	},
	{kind: "events.k8s.io/v1 Event", from: `^involvedObject\b`, to: "regarding"},
	{kind: "events.k8s.io/v1 Event", from: `^message$`, to: "note"},
	{kind: "events.k8s.io/v1 Event", from: `^reportingComponent$`, to: "reportingController"},
	{kind: "events.k8s.io/v1 Event", from: `^source\b`, to: "deprecatedSource"},
	{kind: "events.k8s.io/v1 Event", from: `^count$`, to: "deprecatedCount"},
	{kind: "events.k8s.io/v1 Event", from: `^firstTimestamp$`, to: "deprecatedFirstTimestamp"},
	{kind: "events.k8s.io/v1 Event", from: `^lastTimestamp$`, to: "deprecatedLastTimestamp"},
}

var renamingPatterns = sync.OnceValue(func() []*regexp.Regexp {
	patterns := make([]*regexp.Regexp, len(renamings))
	for i, renaming := range renamings {
		patterns[i] = regexp.MustCompile(renaming.from)
	}
	return patterns
})

// writtenField returns the path in the written object of a field that validation names after the internal type.
func writtenField(kind schema.GroupVersionKind, path string, written map[string]any) string {
	for i, renaming := range renamings {
		if renaming.kind != "" && renaming.kind != kind.GroupVersion().String()+" "+kind.Kind {
			continue
		}
		renamed := renamingPatterns()[i].ReplaceAllString(path, renaming.to)
		if renamed != path && (!renaming.alias || isWritten(renamed, written) && !isWritten(path, written)) {
			path = renamed
		}
	}
	return path
}

// withIndex completes a path that steps through a list without an index, such as volumeMounts.mountPropagation.
// It picks the item that has the bad value, or else the first that has the key.
func withIndex(err *field.Error, written map[string]any) string {
	dot := strings.LastIndex(err.Field, ".")
	if dot < 0 {
		return err.Field
	}
	list, key := err.Field[:dot], err.Field[dot+1:]
	value, _ := manifest.ParseFieldPath(list, written).Get(written)
	items, _ := value.([]any)
	index := slices.IndexFunc(items, func(item any) bool { return holds(entry(item, key), err.BadValue) })
	if index < 0 {
		index = slices.IndexFunc(items, func(item any) bool { return entry(item, key) != nil })
	}
	if index < 0 {
		return err.Field
	}
	return fmt.Sprintf("%s[%d].%s", list, index, key)
}

func entry(value any, key string) any {
	entries, _ := value.(map[string]any)
	return entries[key]
}

// holds compares by text, because a bad value has its Go type and may be a pointer.
func holds(written, bad any) bool {
	value := reflect.Indirect(reflect.ValueOf(bad))
	return written != nil && value.IsValid() && fmt.Sprint(written) == fmt.Sprint(value.Interface())
}

func isWritten(path string, written map[string]any) bool {
	_, found := manifest.ParseFieldPath(path, written).Get(written)
	return found
}

// childPath writes a key that could be misread as several in brackets, as the server does.
func childPath(path *field.Path, key string) *field.Path {
	if strings.ContainsAny(key, ".[]") {
		return path.Key(key)
	}
	return path.Child(key)
}
