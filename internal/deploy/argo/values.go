package argo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// fileSet is a repository, or a chart that has been fetched.
type fileSet interface {
	Read(path string) (artifact.File, error)
	Paths(folder string) ([]string, error)
}

// location is a path among some files.
type location struct {
	files fileSet
	path  string
}

// valuesReader puts the values of one source together.
type valuesReader struct {
	*application
	env deploy.Env
	// home is the chart's folder.
	home location
}

// read also gives the twins of values that are secret or unknown. If it fails, the outcome says why.
func (r valuesReader) read(ctx context.Context, source manifest.Spot) (values helm.Values, without deploy.Outcome) {
	options := source.Key("helm")
	if values.Given, without = r.merge(ctx, source, options); without.GaveNothing() {
		return values, without
	}
	twinOf := func(kind manifest.MarkKind) map[string]any {
		if !source.Object.IsMarked(kind, options.Path) {
			return nil
		}
		other := *source.Object
		other.Value = source.Object.Twin(kind)
		twin, failure := r.merge(ctx, source, manifest.Spot{Object: &other, Path: options.Path})
		if failure.GaveNothing() {
			return manifest.Scramble(values.Given).(map[string]any) // Then any of them may be so.
		}
		return twin
	}
	values.Twin = twinOf(manifest.Secret)
	values.UnknownTwin = twinOf(manifest.Unknown)
	return values, without
}

// merge has Helm's precedence for the flags that Argo CD passes. inline is the source's helm block, or its twin.
// No message quotes the parser, which may quote a password.
func (r valuesReader) merge(ctx context.Context, source, inline manifest.Spot) (map[string]any, deploy.Outcome) {
	options, expand := source.Key("helm"), r.expander(source)
	refuse := func(at manifest.Spot, message, hint string) (map[string]any, deploy.Outcome) {
		return nil, deploy.Refused(options.Object.Finding(rules.ValuesSource, at.Path, message, hint))
	}
	values := map[string]any{}
	for _, name := range options.Key("valueFiles").Items() {
		contents, without := r.readFiles(ctx, name, expand, isTrue(options.Key("ignoreMissingValueFiles")))
		if without.GaveNothing() {
			return nil, without
		}
		for _, data := range contents {
			own, err := loader.LoadValues(bytes.NewReader(data))
			if err != nil {
				return refuse(name, "this file is not YAML that Helm takes as values", "correct it")
			}
			values = loader.MergeMaps(values, own)
		}
	}
	text := []byte(inline.Key("values").Text())
	if object := inline.Key("valuesObject").Value(); object != nil {
		text, _ = yaml.Marshal(object) // It has been decoded from YAML.
	}
	own, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return refuse(inline.Key("values"), "these values are not YAML that Helm takes", "correct them")
	}
	values = loader.MergeMaps(values, own)
	for _, isString := range []bool{false, true} {
		for _, parameter := range inline.Key("parameters").Items() {
			if isTrue(parameter.Key("forceString")) == isString && set(values, parameter, expand) != nil {
				return refuse(parameter, "Helm cannot parse this parameter, or it clashes with the other values", "correct its name")
			}
		}
	}
	for _, parameter := range options.Key("fileParameters").Items() {
		contents, without := r.readFiles(ctx, parameter.Key("path"), expand, false)
		if without.GaveNothing() {
			return nil, without
		}
		content := func([]rune) (any, error) { return string(contents[0]), nil }
		if strvals.ParseIntoFile(parameter.Key("name").Text()+"=file", values, content) != nil {
			return refuse(parameter, "Helm cannot parse this parameter, or it clashes with the other values", "correct its name")
		}
	}
	return values, deploy.Outcome{}
}

// set does what --set or --set-string does. Argo CD escapes the commas of a value that is no list.
func set(values map[string]any, parameter manifest.Spot, expand func(string) string) error {
	value := expand(parameter.Key("value").Text())
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
	}
	assignment := parameter.Key("name").Text() + "=" + value
	if isTrue(parameter.Key("forceString")) {
		return strvals.ParseIntoString(assignment, values)
	}
	return strvals.ParseInto(assignment, values)
}

// readFiles returns the contents of the files that a path, a glob or a URL names.
func (r valuesReader) readFiles(
	ctx context.Context, at manifest.Spot, expand func(string) string, mayBeMissing bool,
) (contents [][]byte, _ deploy.Outcome) {
	if scheme, _, isURL := strings.Cut(at.Text(), "://"); isURL {
		if scheme != "http" && scheme != "https" {
			return nil, deploy.Unchecked(deploy.NeedsProgram, "a plugin of Helm for a values file")
		}
		data, isFetched := r.controller.settings.Resolver.Read(at.Text())
		if !isFetched {
			return nil, deploy.Unchecked(deploy.RemoteBase, remote.File{URL: at.Text()}.String())
		}
		return [][]byte{data}, deploy.Outcome{}
	}
	found, without := r.locate(ctx, at, expand)
	if without.GaveNothing() {
		return nil, without
	}
	for _, name := range found.matching() {
		switch file, err := found.files.Read(name); {
		case err == nil:
			contents = append(contents, file.Data)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, deploy.Broken(err)
		}
	}
	if len(contents) == 0 && !mayBeMissing {
		message := fmt.Sprintf("there is no file %s, so Argo CD renders nothing of the Application", found.path)
		const hint = "the path starts at the chart; with a slash first, at the top of the repository; " +
			"with $NAME/, at the source whose ref is NAME"
		return nil, r.lacksPath(at, report(at, rules.ValuesSource, message, hint))
	}
	return contents, deploy.Outcome{}
}

func (r valuesReader) locate(ctx context.Context, at manifest.Spot, expand func(string) string) (location, deploy.Outcome) {
	found, name := r.home, at.Text()
	first, rest, _ := strings.Cut(name, "/")
	for _, source := range sourcesOf(r.spec) {
		if ref := source.Key("ref").Text(); ref == "" || first != "$"+ref {
			continue
		}
		files, without := r.controller.filesOf(ctx, r.env, source.Key("repoURL"), source.Key("targetRevision"))
		if files == nil {
			return found, without
		}
		found, name = location{files, "."}, rest
	}
	if name = expand(name); path.IsAbs(name) {
		found.path = "."
	}
	if found.path = path.Join(found.path, name); strings.HasPrefix(found.path, "../") {
		const hint = "keep it within the repository, or name another with ref"
		return found, deploy.Refused(report(at, rules.ValuesSource, "this path leads out of the repository", hint))
	}
	return found, deploy.Outcome{}
}

// matching returns the path itself or, for a glob, those that it matches. ** stands for any folders, or none.
func (l location) matching() (names []string) {
	if !strings.ContainsAny(l.path, "*?[") {
		return []string{l.path}
	}
	folder := fixedFolder(l.path)
	all, _ := l.files.Paths(folder) // A folder that is not there has no match.
	for _, name := range all {
		if name = path.Join(folder, name); matchesPath(l.path, name) {
			names = append(names, name)
		}
	}
	return names
}

func matchesPath(pattern, name string) bool {
	return matches(pattern, name, '/') || matches(strings.ReplaceAll(pattern, "**/", ""), name, '/')
}
