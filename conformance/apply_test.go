//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/cozystack/crdgate/internal/finding"
)

type verdict string

const (
	refused verdict = "refused"
	trimmed verdict = "trimmed"
	whole   verdict = "stored whole"
)

const (
	crdsPath     = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	fieldManager = "conformance"
)

// parse reads a manifest with kubectl's decoder, so that the server's side owes nothing to crdgate's.
func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	var object map[string]any
	require.NoError(t, utilyaml.Unmarshal([]byte(text), &object))
	return object
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func text(object map[string]any, keys ...string) string {
	value, _, _ := unstructured.NestedString(object, keys...)
	return value
}

// apply sends a server-side apply, and returns what the server stored or why it refused.
func apply(t *testing.T, collection string, object map[string]any, dryRun bool) (map[string]any, error) {
	t.Helper()
	request := live.client.Patch(types.ApplyYAMLPatchType).AbsPath(collection).Name(text(object, "metadata", "name")).
		Param("fieldManager", fieldManager).Param("fieldValidation", "Strict").Body([]byte(encode(t, object)))
	if dryRun {
		request.Param("dryRun", "All")
	}
	result := request.Do(t.Context())
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	var stored map[string]any
	require.NoError(t, json.Unmarshal(body, &stored))
	return stored, nil
}

func get(path ...string) (map[string]any, error) {
	body, err := live.client.Get().AbsPath(path...).DoRaw(context.Background())
	if err != nil {
		return nil, err
	}
	var object map[string]any
	return object, json.Unmarshal(body, &object)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 20*time.Millisecond, what)
}

// condition waits for a CRD to have a condition, and returns its status.
func condition(t *testing.T, name, conditionType string) (status string) {
	t.Helper()
	eventually(t, name+" has "+conditionType, func() bool {
		crd, _ := get(crdsPath, name)
		conditions, _, _ := unstructured.NestedSlice(crd, "status", "conditions")
		for _, each := range conditions {
			if each := each.(map[string]any); each["type"] == conditionType && each["reason"] != "Installing" {
				status = text(each, "status")
			}
		}
		return status != ""
	})
	return status
}

// install stores a CRD until the test ends, and returns its Established status.
func install(t *testing.T, crd map[string]any) string {
	t.Helper()
	name := text(crd, "metadata", "name")
	_, err := apply(t, crdsPath, crd, false)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, live.client.Delete().AbsPath(crdsPath, name).Do(context.Background()).Error())
		eventually(t, name+" is gone", func() bool {
			_, err := get(crdsPath, name)
			return apierrors.IsNotFound(err)
		})
	})
	return condition(t, name, "Established")
}

func collectionOf(crd, resource map[string]any) string {
	path := "/apis/" + text(resource, "apiVersion")
	if text(crd, "spec", "scope") == "Namespaced" {
		path += "/namespaces/default"
	}
	return path + "/" + text(crd, "spec", "names", "plural")
}

// serverVerdict judges a dry run by what is missing from the spec that comes back.
func serverVerdict(t *testing.T, collection string, object map[string]any) (verdict, string) {
	t.Helper()
	stored, err := apply(t, collection, object, true)
	if err != nil {
		return refused, err.Error()
	}
	if paths := lost(object["spec"], stored["spec"], "spec", collection == crdsPath); len(paths) > 0 {
		return trimmed, strings.Join(paths, " ")
	}
	return whole, ""
}

// isCRDField asks the server's own OpenAPI whether any type in a CRD has a field of this name.
func isCRDField(name string) bool {
	return strings.Contains(crdOpenAPI(), strconv.Quote(name)+":{")
}

var crdOpenAPI = sync.OnceValue(func() string {
	request := live.client.Get().AbsPath("/openapi/v3/apis/apiextensions.k8s.io/v1").SetHeader("Accept", "application/json")
	document, err := request.DoRaw(context.Background())
	if err != nil {
		panic(err)
	}
	return string(document)
})

func isBlank(value any) bool {
	return slices.Contains([]string{"<nil>", "false", "0", "", "[]", "map[]"}, fmt.Sprint(value))
}

// lost lists the keys that were sent and not stored. A typed object omits its empty values, which loses nothing.
func lost(sent, stored any, path string, typed bool) (paths []string) {
	switch sent := sent.(type) {
	case map[string]any:
		kept, _ := stored.(map[string]any)
		for key, value := range sent {
			if _, found := kept[key]; found {
				paths = append(paths, lost(value, kept[key], path+"."+key, typed || key == "metadata")...)
			} else if !typed || !isBlank(value) || !isCRDField(key) || strings.HasSuffix(path, ".subresources") {
				paths = append(paths, path+"."+key)
			}
		}
	case []any:
		kept, _ := stored.([]any)
		for i := range min(len(sent), len(kept)) {
			paths = append(paths, lost(sent[i], kept[i], fmt.Sprintf("%s[%d]", path, i), typed)...)
		}
	}
	return paths
}

// gateVerdict reads crdgate's findings as a user would. isRefused tells a refusal apart where one
// mistake is both dropped and fatal.
func gateVerdict(findings []finding.Finding, isRefused bool) verdict {
	result := whole
	for _, f := range findings {
		switch {
		case f.Severity != finding.Error:
		case isRefused:
			return refused
		case f.Rule == "dropped-key" || f.Rule == "null-subresource":
			result = trimmed
		}
	}
	return result
}
