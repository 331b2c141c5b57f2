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
	// dir holds k8s.io/kubernetes.
	dir     string
	openAPI openAPI
}

// openAPI is what matters here of the description that a server gives with every API switched on.
type openAPI struct {
	Paths map[string]struct{ Get, Post, Put *operation }
}

type operation struct {
	Kind *schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

func loadReleases() ([]*release, error) {
	var releases []*release
	for version := earliest; version <= kube.Newest; version++ {
		dir, err := download("k8s.io/kubernetes", 1, version)
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(filepath.Join(dir, "api", "openapi-spec", "swagger.json"))
		if err != nil {
			return nil, err
		}
		loaded := &release{version: version, dir: dir}
		if err := json.Unmarshal(text, &loaded.openAPI); err != nil {
			return nil, fmt.Errorf("the OpenAPI description of %s: %w", version, err)
		}
		releases = append(releases, loaded)
	}
	return releases, nil
}

// download returns the folder of a module at a release's first patch, or as go.mod has it for the newest release.
func download(module string, major int, version kube.Version) (string, error) {
	command := exec.Command("go", "mod", "download", "-json", module)
	if version != kube.Newest {
		command = exec.Command("go", "mod", "download", "-json", fmt.Sprintf("%s@v%d.%d.0", module, major, version))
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
