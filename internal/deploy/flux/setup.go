package flux

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

const (
	kustomizeController = "kustomize-controller"
	helmController      = "helm-controller"
)

// Setup is what some objects say of the Flux that they install.
type Setup struct {
	// version is zero if they do not show it, and shownBy the object that does.
	version profile.FluxVersion
	shownBy *manifest.Object
	// flags are by the names of the controllers.
	flags map[string]profile.Flags
	// groups are the optional API groups that are installed, or nil if that is not known.
	groups map[string]bool
}

// optionalGroups are by the components that bring them.
var optionalGroups = map[string]string{
	"image-reflector-controller": "image.toolkit.fluxcd.io", "image-automation-controller": "image.toolkit.fluxcd.io",
	"source-watcher": generatorKind.Group,
}

func (s *Setup) lacks(group string) bool {
	return s != nil && s.groups != nil && !s.groups[group] && slices.Contains(slices.Collect(maps.Values(optionalGroups)), group)
}

// setupIn returns nil if the objects install no Flux.
func setupIn(ctx context.Context, objects []*manifest.Object) *Setup {
	if instance := firstOfKind(objects, instanceKind); instance != nil {
		return setupOfInstance(ctx, manifest.Spot{Object: instance}.Key("spec"))
	}
	if setup := setupOfComponents(objects); setup != nil {
		return setup
	}
	// With their charts at hand, these would have brought the objects above.
	for _, object := range objects {
		if object.GVK().GroupKind() != helmReleaseKind {
			continue
		}
		values := manifest.Spot{Object: object}.Key("spec", "values")
		switch chart := cmp.Or(object.Text("spec", "chart", "spec", "chart"), object.Text("spec", "chartRef", "name")); {
		case object.Text("spec", "kubeConfig", "secretRef", "name") != "":
		case chart == "flux-instance" && values.Key("instance").Value() != nil:
			return setupOfInstance(ctx, values.Key("instance"))
		case chart == "flux2":
			return setupOfChart(values)
		}
	}
	return nil
}

// setupOfComponents reads the objects of gotk-components.yaml.
func setupOfComponents(objects []*manifest.Object) *Setup {
	setup := &Setup{flags: map[string]profile.Flags{}}
	var labelled profile.FluxVersion
	groups := map[string]bool{}
	for _, object := range objects {
		labels := manifest.Spot{Object: object}.Key("metadata", "labels")
		if labels.Key("app.kubernetes.io/part-of").Text() == "flux" && labelled.Minor == 0 {
			if version, isVersion := profile.ResolveFlux(labels.Key("app.kubernetes.io/version").Text()); isVersion {
				labelled = version
				setup.shownBy = cmp.Or(setup.shownBy, object)
			}
		}
		if object.IsCRD() {
			groups[object.Text("spec", "group")] = true
		} else if object.Kind() == "Deployment" {
			setup.addControllers(object)
		}
	}
	// Only the label has the patch release, but a patch may have changed the images since.
	if setup.version.Minor == 0 || setup.version.Minor == labelled.Minor {
		setup.version = labelled
	}
	if groups[kustomizationKind.Group] {
		setup.groups = groups
	}
	if setup.shownBy == nil && setup.groups == nil {
		return nil
	}
	return setup
}

var controllerImage = regexp.MustCompile(`(?:^|/)(kustomize-controller|helm-controller)(?::v?(\d+)\.(\d+)\.(\d+)|[:@]|$)`)

func (s *Setup) addControllers(deployment *manifest.Object) {
	for _, container := range (manifest.Spot{Object: deployment}).Key("spec", "template", "spec", "containers").Items() {
		image := container.Key("image").Text()
		match := controllerImage.FindStringSubmatch(image)
		// Rancher has a helm-controller too.
		if match == nil || strings.Contains(image, "rancher/") {
			continue
		}
		name, flags := match[1], container.Key("args").Texts()
		isShard := slices.ContainsFunc(flags, func(flag string) bool { return strings.Contains(flag, "=sharding.fluxcd.io/key=") })
		if s.flags[name] != nil && isShard {
			continue
		}
		s.flags[name] = flags
		s.shownBy = cmp.Or(s.shownBy, deployment)
		if version, isKnown := releaseOf(name, match[2:]); isKnown && (name == helmController || s.version.Minor == 0) {
			s.version, s.shownBy = version, deployment
		}
	}
}

// releaseOf returns the release of Flux that has a controller in a version, given as its three numbers.
func releaseOf(controller string, numbers []string) (version profile.FluxVersion, isKnown bool) {
	minor, err := strconv.Atoi(numbers[1])
	version.Patch = profile.LastPatch
	switch {
	case err != nil:
		return version, false
	case numbers[0] == "0":
		version.Minor = profile.OldestFlux - 1
	case controller == kustomizeController:
		version.Minor = minor
	default:
		version.Minor = minor + 3
		// These are the patches of helm-controller that changed what it does.
		if patch, isListed := map[string]int{"0": 0, "1": 1, "2": 2, "3": 3, "4": 6}[numbers[2]]; isListed && minor == 5 {
			version.Patch = patch
		}
	}
	return version, true
}

func multitenantFlags(account string) []string {
	return []string{"--no-cross-namespace-refs", "--no-remote-bases", "--default-service-account=" + cmp.Or(account, "default")}
}

// setupOfChart reads the values of the chart flux2, whose own version is not Flux's.
func setupOfChart(values manifest.Spot) *Setup {
	setup := &Setup{flags: map[string]profile.Flags{}, shownBy: values.Object}
	for _, each := range [][2]string{{kustomizeController, "kustomizeController"}, {helmController, "helmController"}} {
		name, own := each[0], values.Key(each[1])
		// What the chart itself sets is not known.
		flags := []string{"--feature-gates=ExternalArtifact=true"}
		if tenancy := values.Key("multitenancy"); tenancy.Key("enabled").Value() == true {
			flags = append(flags, multitenantFlags(tenancy.Key("defaultServiceAccount").Text())...)
		}
		setup.flags[name] = append(flags, own.Key("container", "additionalArgs").Texts()...)
		if version, isKnown := releaseOf(name, controllerImage.FindStringSubmatch(name + ":" + own.Key("tag").Text())[2:]); isKnown {
			setup.version = version
		}
	}
	return setup
}

// setupOfInstance reads the spec of a FluxInstance.
func setupOfInstance(ctx context.Context, spec manifest.Spot) *Setup {
	setup := &Setup{flags: map[string]profile.Flags{}, groups: map[string]bool{}, shownBy: spec.Object}
	if version, isKnown := profile.ResolveFlux(spec.Key("distribution", "version").Text()); isKnown {
		setup.version = version
	}
	for _, component := range spec.Key("components").Texts() {
		setup.groups[optionalGroups[component]] = true
	}
	flags := []string{fmt.Sprint("--feature-gates=ExternalArtifact=", setup.groups[generatorKind.Group])}
	if cluster := spec.Key("cluster"); cluster.Key("multitenant").Value() == true {
		flags = append(flags, multitenantFlags(cluster.Key("tenantDefaultServiceAccount").Text())...)
	}
	for _, name := range []string{kustomizeController, helmController} {
		setup.flags[name] = patchedFlags(ctx, name, flags, spec.Key("kustomize", "patches"))
	}
	return setup
}

// controllerOutline is as much of a controller's Deployment as the patches of its arguments need. It takes the name and those.
const controllerOutline = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: flux-system
  labels: {app.kubernetes.io/component: %[1]s, app.kubernetes.io/part-of: flux, control-plane: controller}
spec: {template: {spec: {containers: [{name: manager, args: %[2]s}]}}}
`

func patchedFlags(ctx context.Context, controller string, flags []string, patches manifest.Spot) profile.Flags {
	arguments, _ := json.Marshal(flags) // They are strings.
	deployment := parse(fmt.Sprintf(controllerOutline, controller, arguments))
	for _, patch := range patches.Items() {
		if !strings.Contains(patch.Key("patch").Text(), "args") {
			continue
		}
		// It was decoded from YAML, and so it encodes.
		settings, _ := json.Marshal(map[string]any{"kind": "Kustomization", "patches": []any{patch.Value()}})
		// One that fails is for another of Flux's objects.
		patched, _ := kustomize.Patch(ctx, []*manifest.Object{deployment}, manifest.Spot{Object: parse(string(settings))})
		if len(patched) == 1 && patched[0] != nil {
			deployment = patched[0]
		}
	}
	containers := manifest.Keys("spec", "template", "spec", "containers")
	return manifest.Spot{Object: deployment, Path: containers.Index(0).Key("args")}.Texts()
}

// parse takes one document that is known to be sound.
func parse(text string) *manifest.Object {
	objects, _ := (&manifest.File{Name: "FluxInstance", Text: text}).Objects()
	return objects[0]
}
