package argo

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

var (
	onOrOff = []string{"true", "false"}
	// optionValues has the values that each sync option takes.
	optionValues = map[string][]string{
		"ApplyOutOfSyncOnly": onOrOff, "ClientSideApplyMigration": onOrOff, "CreateNamespace": onOrOff,
		"FailOnSharedResource": onOrOff, "Force": onOrOff, "PruneLast": onOrOff, "Replace": onOrOff,
		"RespectIgnoreDifferences": onOrOff, "ServerSideApply": onOrOff, "SkipDryRunOnMissingResource": onOrOff, "Validate": onOrOff,
		"Delete": {"true", "false", "confirm"}, "Prune": {"true", "false", "confirm"},
		"PrunePropagationPolicy": {"background", "foreground", "orphan"},
	}
)

func optionsOf(object *manifest.Object) []string {
	return splitList(object.Text("metadata", "annotations", optionsKey))
}

// checkOptions takes the list of an Application.
func checkOptions(list manifest.Spot) (findings []finding.Finding) {
	for _, at := range list.Items() {
		findings = append(findings, checkOption(at, at.Text())...)
		if at.Text() == "Force=true" {
			const hint = "write it in the annotation " + optionsKey + " of each object that needs it"
			findings = append(findings, report(at, rules.SyncOption, "Force=true counts only on an object", hint))
		}
	}
	return findings
}

func checkOption(at manifest.Spot, option string) []finding.Finding {
	name, value, _ := strings.Cut(option, "=")
	if slices.Contains(optionValues[name], value) || isUnknown(at) {
		return nil
	}
	hint := suggest.Choices(name, "options", slices.Sorted(maps.Keys(optionValues)))
	if values := optionValues[name]; values != nil {
		hint = fmt.Sprintf("write %s= and then one of %s, with one option to an item", name, strings.Join(values, ", "))
	}
	message := fmt.Sprintf("Argo CD does not know the sync option %q, and takes no notice of it", option)
	return []finding.Finding{report(at, rules.SyncOption, message, hint).Because(option)}
}

// checkAnnotations covers the options, the hooks and the wave of an object.
func checkAnnotations(object *manifest.Object) (findings []finding.Finding) {
	annotations := manifest.Spot{Object: object}.Key("metadata", "annotations")
	for _, option := range optionsOf(object) {
		findings = append(findings, checkOption(annotations.Key(optionsKey), option)...)
	}
	hooks := annotations.Key(manifest.ArgoHook)
	for _, name := range splitList(hooks.Text()) {
		if _, isKnown := argoHooks[name]; !isKnown && name != "Skip" && !isUnknown(hooks) {
			message := fmt.Sprintf("Argo CD has no hook %q, and never runs the object as that", name)
			hint := suggest.Choices(name, "hooks", slices.Sorted(maps.Keys(argoHooks)))
			findings = append(findings, report(hooks, rules.SyncOption, message, hint).Because(name))
		}
	}
	wave := annotations.Key(waveKey)
	if _, err := strconv.Atoi(wave.Text()); err != nil && wave.Text() != "" && !isUnknown(wave) {
		const message = "this wave is no whole number, so Argo CD takes no notice of it"
		findings = append(findings, report(wave, rules.SyncOption, message, `write one such as "-1"`))
	}
	return findings
}
