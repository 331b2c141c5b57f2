package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes/mapkeys"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

const (
	formatVersion = 1
	ruleOff       = "off"
)

type mistakes struct {
	object *manifest.Object
	found  []finding.Finding
}

func (m *mistakes) at(path manifest.Path, message string) {
	m.found = append(m.found, m.object.Finding(finding.Rule{}, path, message, ""))
}

func (m *mistakes) check(path manifest.Path, err error) {
	if err != nil {
		m.at(path, err.Error())
	}
}

func (m *mistakes) err() (joined error) {
	for _, f := range finding.Sorted(m.found) {
		joined = errors.Join(joined, fmt.Errorf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message))
	}
	return joined
}

func (c *Config) parse(file *manifest.File) error {
	for _, document := range file.Documents() {
		decoded, err := document.Decode()
		if err != nil {
			return err
		}
		entries, isMap := decoded.Value.(map[string]any)
		switch {
		case decoded.Value == nil:
		case !isMap || c.object != nil:
			return fmt.Errorf("%s must hold one map of settings", file.Name)
		default:
			c.object = &manifest.Object{Value: entries, Document: decoded}
		}
	}
	if c.object == nil {
		return nil
	}
	m := &mistakes{object: c.object}
	for _, misreading := range c.object.Misreadings() {
		message := fmt.Sprintf("%q is written twice, or is not read as text", misreading.Written)
		m.found = append(m.found, c.object.MisreadingFinding(finding.Rule{}, misreading, message, ""))
	}
	if version, _ := c.object.Value["version"].(int64); version > formatVersion {
		message := fmt.Sprintf("format version %d needs a newer crdgate; this one reads version %d", version, formatVersion)
		m.at(manifest.Keys("version"), message)
	} else {
		m.checkShape(c.object.Value, reflect.TypeFor[Config](), nil)
	}
	if len(m.found) > 0 {
		return m.err()
	}
	// The tree keeps scalars as written, so that 1.30 and off stay text.
	tree, unreadable := c.object.Document.Tree()
	if unreadable != nil {
		return unreadable
	}
	if err := tree.Decode(c); err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	c.validate(m)
	return m.err()
}

var kindNames = map[reflect.Kind]string{
	reflect.Slice: "a list", reflect.String: "text", reflect.Bool: "true or false", reflect.Int: "a number",
}

// checkShape names unknown keys and wrong types in the file's own terms, which the decoder does not.
func (m *mistakes) checkShape(value any, wanted reflect.Type, path manifest.Path) {
	entries, isMap := value.(map[string]any)
	items, isList := value.([]any)
	_, isBool := value.(bool)
	_, isWhole := value.(int64)
	switch kind := wanted.Kind(); {
	case value == nil && (len(path) == 0 || !path[len(path)-1].IsIndex):
	case kind == reflect.Pointer:
		m.checkShape(value, wanted.Elem(), path)
	case kind == reflect.Slice && isList:
		for i, item := range items {
			m.checkShape(item, wanted.Elem(), path.Index(i))
		}
	case kind == reflect.Map && isMap:
		for key, item := range entries {
			m.checkShape(item, wanted.Elem(), path.Key(key))
		}
	case kind == reflect.Struct && isMap:
		fields := keysOf(wanted)
		for key, item := range entries {
			if fields[key] == nil {
				m.at(path.Key(key), fmt.Sprintf("unknown key %q; %s", key, suggest.Choices(key, "keys", slices.Collect(maps.Keys(fields)))))
			} else {
				m.checkShape(item, fields[key], path.Key(key))
			}
		}
	case kind == reflect.String && value != nil && !isMap && !isList:
	case kind == reflect.Bool && isBool:
	case kind == reflect.Int && isWhole:
	default:
		m.at(path, fmt.Sprintf("%s must be %s", strings.TrimPrefix(path.String(), "."), cmp.Or(kindNames[kind], "a map")))
	}
}

// keysOf returns the keys that decode into a struct, with their types.
func keysOf(structure reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for field := range structure.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case key == ",inline":
			maps.Copy(keys, keysOf(field.Type))
		case field.IsExported() && key != "-":
			keys[key] = field.Type
		}
	}
	return keys
}

func knownRule(name string) error {
	if _, known := rules.Named(name); known {
		return nil
	}
	if nearest, found := suggest.Nearest(name, rules.AllNames()); found {
		return fmt.Errorf("unknown rule %q; did you mean %q? (crdgate rules lists them)", name, nearest)
	}
	return fmt.Errorf("unknown rule %q; crdgate rules lists them", name)
}

func knownDeployer(name string) error {
	_, err := profile.Profile{}.ActionsOf(profile.Deployer(name))
	return err
}

func (c *Config) validate(m *mistakes) {
	_, err := kube.ParseRange(c.KubeVersion)
	m.check(manifest.Keys("kubeVersion"), err)
	_, err = profile.ParseFlux(c.FluxVersion)
	m.check(manifest.Keys("fluxVersion"), err)
	_, err = profile.ParseArgo(c.ArgoVersion)
	m.check(manifest.Keys("argoVersion"), err)
	c.validateCluster(m)
	for i, source := range c.Sources {
		m.check(manifest.Keys("sources").Index(i), options.CheckSource(source))
	}
	if c.SourcesFrom != "" {
		_, _, err := mapkeys.Split(c.SourcesFrom)
		m.check(manifest.Keys("sourcesFrom"), err)
	}
	for name, severity := range c.Rules {
		m.check(manifest.Keys("rules", name), knownRule(name))
		m.check(manifest.Keys("rules", name), knownSeverity(severity))
	}
	for i := range c.Severities {
		c.Severities[i].validate(m, manifest.Keys("severities").Index(i))
	}
	for i, pattern := range c.Exclude {
		compiled, err := compilePath(pattern)
		m.check(manifest.Keys("exclude").Index(i), err)
		c.excludes = append(c.excludes, compiled)
	}
	m.check(manifest.Keys("chartDefaults", "presets"), checkPresets(c.ChartDefaults.Presets))
	m.check(manifest.Keys("chartDefaults", "deployer"), knownDeployer(c.ChartDefaults.Deployer))
	for i := range c.Charts {
		c.validateChart(m, &c.Charts[i], manifest.Keys("charts").Index(i))
	}
	for i, platform := range c.Platforms {
		platform.validate(m, manifest.Keys("platforms").Index(i))
	}
	m.check(manifest.Keys("deployer"), knownDeployer(c.Deployer))
	for i := range c.Ignore {
		c.Ignore[i].validate(m, manifest.Keys("ignore").Index(i))
	}
}
