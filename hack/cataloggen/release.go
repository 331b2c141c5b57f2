package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// earliest is the release before the first big removal of APIs.
const earliest kube.Version = 15

// release is upstream's source of one minor release.
type release struct {
	version kube.Version
	openAPI openAPI
	// The rest is read only for supported releases.
	gates      gates
	fieldGates map[fieldID][]string
}

// openAPI is what matters here of the description that a server gives with every API switched on.
type openAPI struct {
	Paths       map[string]struct{ Get, Post, Put *operation }
	Definitions map[string]struct {
		Properties map[string]*property
		Kinds      []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
	}
}

type property struct {
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *property
}

type operation struct {
	Kind *schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

func loadReleases() ([]*release, error) {
	var releases []*release
	for version := earliest; version <= kube.Newest; version++ {
		loaded, err := loadRelease(version)
		if err != nil {
			return nil, fmt.Errorf("release %s: %w", version, err)
		}
		releases = append(releases, loaded)
	}
	return releases, nil
}

func loadRelease(version kube.Version) (*release, error) {
	modules := []string{"kubernetes"}
	if version >= kube.Oldest {
		modules = append(modules, "api", "apiserver", "apiextensions-apiserver")
	}
	dirs := map[string]string{}
	for _, module := range modules {
		dir, err := download(module, version)
		if err != nil {
			return nil, err
		}
		dirs[module] = dir
	}
	text, err := os.ReadFile(filepath.Join(dirs["kubernetes"], "api", "openapi-spec", "swagger.json"))
	if err != nil {
		return nil, err
	}
	loaded := &release{version: version}
	if err := json.Unmarshal(text, &loaded.openAPI); err != nil {
		return nil, err
	}
	if version < kube.Oldest {
		return loaded, nil
	}
	if loaded.gates, err = readGates(dirs["apiserver"], dirs["apiextensions-apiserver"], dirs["kubernetes"]); err != nil {
		return nil, err
	}
	if loaded.fieldGates, err = readFieldGates(dirs["api"]); err != nil {
		return nil, err
	}
	return loaded, nil
}

// download returns the folder of a k8s.io module as go.mod has it,
// or at an older release's latest patch, which can change a gate.
func download(name string, version kube.Version) (string, error) {
	module := "k8s.io/" + name
	major := 0
	if name == "kubernetes" {
		major = 1
	}
	query := fmt.Sprintf("%s@v%d.%d", module, major, version)
	if version < kube.Oldest {
		query += ".0"
	}
	command := exec.Command("go", "mod", "download", "-json", module)
	if version != kube.Newest {
		command = exec.Command("go", "mod", "download", "-json", query)
		// Inside our module, the download would be added to go.sum.
		command.Dir = os.TempDir()
	}
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	var downloaded struct{ Dir string }
	if err := json.Unmarshal(output, &downloaded); err != nil {
		return "", fmt.Errorf("%s: %w", command, err)
	}
	return downloaded.Dir, nil
}
