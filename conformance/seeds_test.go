//go:build conformance

package conformance

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/testkit"
)

// seedFile holds valid objects of one built-in kind.
type seedFile struct {
	name    string
	objects []map[string]any
}

// readSeeds returns the files for the running release. A folder is named after the first release that serves its kinds.
func readSeeds(t *testing.T) (files []seedFile) {
	for _, file := range testkit.Glob(t, "testdata/builtin/since-*/*.yaml") {
		since, err := kube.ParseVersion(strings.TrimPrefix(filepath.Base(filepath.Dir(file)), "since-"))
		require.NoError(t, err)
		if since > live.options.Version {
			continue
		}
		seeds := seedFile{name: strings.TrimSuffix(filepath.Base(file), ".yaml")}
		for document := range strings.SplitSeq(testkit.Read(t, file), "---\n") {
			seeds.objects = append(seeds.objects, parse(t, document))
		}
		files = append(files, seeds)
	}
	return files
}

func readAdditions(t *testing.T) vocabulary {
	additions := vocabulary{}
	for parent, fields := range parse(t, testkit.Read(t, testkit.Path("testdata/builtin/additions.yaml"))) {
		for key, values := range fields.(map[string]any) {
			additions.add(parent, key, values.([]any)...)
		}
	}
	return additions
}

// collection is where the server keeps the objects of one kind.
type collection struct {
	// everywhere is the path for all namespaces, and path the one to write to.
	everywhere, path string
	namespace        string
}

// discoverCollection asks the server where an object goes. It takes the namespace only if the kind has one.
func discoverCollection(t *testing.T, object map[string]any, namespace string) collection {
	root := "/apis/" + text(object, "apiVersion")
	if text(object, "apiVersion") == "v1" {
		root = "/api/v1"
	}
	var served metav1.APIResourceList
	require.NoError(t, live.client.Get().AbsPath(root).Do(t.Context()).Into(&served))
	for _, each := range served.APIResources {
		if each.Kind != text(object, "kind") || strings.Contains(each.Name, "/") {
			continue
		}
		everywhere := path.Join(root, each.Name)
		if !each.Namespaced {
			return collection{everywhere: everywhere, path: everywhere}
		}
		return collection{everywhere: everywhere, path: path.Join(root, "namespaces", namespace, each.Name), namespace: namespace}
	}
	require.FailNow(t, "the server does not list the kind", "%s in %s", text(object, "kind"), root)
	return collection{}
}

func (c collection) list(t *testing.T) (objects []map[string]any) {
	list, err := get(c.everywhere)
	require.NoError(t, err)
	for _, item := range list["items"].([]any) {
		object := item.(map[string]any)
		object["apiVersion"] = list["apiVersion"]
		object["kind"] = strings.TrimSuffix(text(list, "kind"), "List")
		objects = append(objects, object)
	}
	return objects
}

// store writes a seed, and returns it as it reads back.
func (c collection) store(t *testing.T, seed map[string]any) map[string]any {
	stored, err := apply(t, c.path, seed, false)
	require.NoError(t, err, "the seed is not valid")
	if text(seed, "kind") == "PersistentVolumeClaim" {
		return c.bind(t, stored)
	}
	return stored
}

// bind marks a claim as bound. The server then refuses growth and shrinking in different words.
func (c collection) bind(t *testing.T, claim map[string]any) (bound map[string]any) {
	requests, _, _ := unstructured.NestedMap(claim, "spec", "resources", "requests")
	status := map[string]any{"status": map[string]any{"phase": "Bound", "capacity": requests}}
	request := live.client.Patch(types.MergePatchType).AbsPath(c.path, text(claim, "metadata", "name"), "status")
	body, err := request.Body([]byte(encode(t, status))).DoRaw(t.Context())
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(body, &bound))
	return bound
}

// remove deletes an object. No controller runs, so its finalizers are taken off too.
func (c collection) remove(t *testing.T, object map[string]any) {
	name := text(object, "metadata", "name")
	release := live.client.Patch(types.MergePatchType).AbsPath(c.path, name).Body([]byte(`{"metadata": {"finalizers": null}}`))
	assert.NoError(t, release.Do(context.Background()).Error())
	assert.NoError(t, live.client.Delete().AbsPath(c.path, name).Do(context.Background()).Error())
}

// try returns the server's answer to an apply, and leaves the stored seed, if any, as it was.
func (c collection) try(t *testing.T, object, storedSeed map[string]any) (map[string]any, error) {
	stored, err := apply(t, c.path, object, true)
	if err != nil || text(object, "kind") != "Service" {
		return stored, err
	}
	// A dry run does not hold a node port to its range, and makes up the addresses that it hands out.
	stored, err = apply(t, c.path, object, false)
	if err != nil {
		return nil, err
	}
	c.remove(t, object)
	if storedSeed != nil {
		c.store(t, storedSeed)
	}
	return stored, nil
}
