package workload

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/kubernetes/pkg/util/parsers"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Containers returns all that a Pod's template has.
func Containers(template manifest.Spot) []manifest.Spot {
	return slices.Concat(template.Key("spec", "initContainers").Items(), template.Key("spec", "containers").Items())
}

// IsKnown reports whether a value is the same whatever the unknown inputs of its object are.
func IsKnown(at manifest.Spot, options rules.Options) bool {
	isCertain := options.Sender.IsCertain
	return !at.Object.IsMarked(manifest.Unknown, at.Path) && (isCertain == nil || isCertain(at.Path))
}

// checkContainers covers what only the kubelet would refuse.
func checkContainers(template manifest.Spot, options rules.Options) (findings []finding.Finding) {
	report := func(at manifest.Spot, message, hint string) {
		if IsKnown(at, options) {
			findings = append(findings, at.Object.Finding(rules.BrokenContainer, at.Path, message, hint))
		}
	}
	for _, container := range Containers(template) {
		image := container.Key("image")
		if _, _, _, err := parsers.ParseImageName(image.Text()); err != nil && image.Text() != "" {
			report(image, "this is no valid reference to an image, so the container never starts", imageHint(image.Text()))
		}
		setting := func(key string) manifest.Spot {
			if own := container.Key("securityContext", key); own.Value() != nil {
				return own
			}
			return template.Key("spec", "securityContext", key)
		}
		if user, rule := setting("runAsUser"), setting("runAsNonRoot"); user.Value() == int64(0) && rule.Value() == true {
			message := fmt.Sprintf("the container %s runs as root under runAsNonRoot, so it never starts", container.Key("name").Text())
			if IsKnown(rule, options) {
				report(user, message, "give it another user, or runAsNonRoot: false")
			}
		}
		for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
			for _, way := range []string{"httpGet", "tcpSocket"} {
				port := container.Key(probe, way, "port")
				if port.Text() != "" && IsKnown(container.Key("ports"), options) && !slices.Contains(PortNames(container), port.Text()) {
					const message = "the container has no port of this name, so the probe never runs"
					report(port, message, "name a port in its ports, or give the number")
				}
			}
		}
	}
	return findings
}

// PortNames returns those of a container.
func PortNames(container manifest.Spot) (names []string) {
	for _, port := range container.Key("ports").Items() {
		names = append(names, port.Key("name").Text())
	}
	return names
}

func imageHint(image string) string {
	switch {
	case strings.Contains(image, "{{"):
		return "Helm does not render a value; pass it through tpl"
	case strings.HasSuffix(image, ":"):
		return "give it a tag"
	}
	return "write it as REGISTRY/NAME:TAG, with a name in lower case and no + in the tag"
}
