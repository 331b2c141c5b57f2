package flux

import (
	"regexp"
	"strconv"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
)

var (
	// kustomize-controller 1.N belongs to Flux 2.N.
	controllerImage = regexp.MustCompile(`/kustomize-controller:v1\.(\d+)\.`)
	// A range such as 2.x takes the newest.
	instanceVersion = regexp.MustCompile(`^v?2\.(\d+)\.`)
)

// versionIn returns the release of Flux that some objects install.
func versionIn(objects []*manifest.Object) (version profile.FluxVersion, isShown bool) {
	for _, object := range objects {
		var match []string
		switch object.Kind() {
		case instanceKind.Kind:
			match = instanceVersion.FindStringSubmatch(object.Text("spec", "distribution", "version"))
		case "Deployment":
			for _, container := range (manifest.Spot{Object: object}).Key("spec", "template", "spec", "containers").Items() {
				if found := controllerImage.FindStringSubmatch(container.Key("image").Text()); found != nil {
					match = found
				}
			}
		}
		if match != nil {
			minor, err := strconv.Atoi(match[1])
			return profile.FluxVersion(minor), err == nil
		}
	}
	return 0, false
}
