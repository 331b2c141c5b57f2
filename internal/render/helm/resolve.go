package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source"
)

// Resolved is a chart with one set of values, and the subcharts that those enable. It is for one goroutine.
type Resolved struct {
	*Chart
	// RemoteSchemas are the URLs that its values schemas refer to, which are not fetched.
	RemoteSchemas []string

	values Values
	input  worker.Input
	// readsOutside is set once its values schema has referred to a file that is not in the repository.
	readsOutside bool
	inputs       Inputs
	// enabled and disabled are the chart and its subcharts.
	enabled, disabled []part
	switches          []worker.Switch
	// templates are by the names that Helm gives them. syntax has them all in order, and then the values that tpl could run.
	templates map[string]*Template
	syntax    []*gotemplate.Template

	// These spare later renders what the first has worked out.
	decoded       decoded
	ignored       func() []chartFile
	unrepeatable  func() bool
	testedAPIs    func() []string
	valuesChecked bool
}

// part is the chart or one of its subcharts.
type part struct {
	name string
	// fullPath starts the names of its templates, and within the paths of its files in the whole chart.
	fullPath, within string
	folder           source.Place
	templates, files []chartFile
}

// Template is one file of templates/.
type Template struct {
	Name   string
	Syntax *gotemplate.Template
	file   chartFile
	// folder is that of its chart or subchart.
	folder source.Place
	text   *manifest.File
}

// FileName returns what findings call the template.
func (t *Template) FileName() string {
	return t.file.place.Name
}

// FindingAt reports a mistake at one of its lines.
func (t *Template) FindingAt(line int, rule finding.Rule, message, hint string) finding.Finding {
	return t.file.findingAt(line, rule, message, hint)
}

// Inputs are what a chart may read besides its own files: those that its values schema refers to.
type Inputs struct {
	Files *source.Reader
	// Fetched, if set, returns what has been stored for a URL.
	Fetched func(url string) (data []byte, found bool)
}

// Resolve does what helm install does before it renders. kubeVersion is as a server reports it, such as 1.34.2.
func (c *Chart) Resolve(ctx context.Context, inputs Inputs, values Values, kubeVersion string) (*Resolved, error) {
	r := &Resolved{Chart: c, inputs: inputs, values: values, templates: map[string]*Template{}}
	r.input = inputOf(c.loaded.Digest, values.Given, kubeVersion)
	outline, err := worker.Resolve.Run(ctx, r.input.Key, r.input, c.answerFiles(), r.answerSchema())
	if err != nil {
		return nil, r.secrecyOf(&Rendering{}).conceal(err, "")
	}
	r.RemoteSchemas = outline.RemoteSchemas
	r.switches = outline.Switches
	r.addParts(outline.Parts)
	for _, template := range r.Templates() {
		r.syntax = append(r.syntax, template.Syntax)
	}
	for _, text := range outline.InValues {
		r.syntax = append(r.syntax, gotemplate.New("values.yaml", text))
	}
	r.decoded = newDecoded(r.enabled)
	r.testedAPIs = sync.OnceValue(r.findTestedAPIs)
	r.ignored = sync.OnceValue(r.readIgnored)
	r.unrepeatable = sync.OnceValue(func() bool { return slices.ContainsFunc(r.syntax, (*gotemplate.Template).IsUnrepeatable) })
	return r, nil
}

func inputOf(digest string, values map[string]any, kubeVersion string) worker.Input {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{digest, kubeVersion, values}) // The values were decoded from JSON or YAML.
	return worker.Input{Digest: digest, Values: values, KubeVersion: kubeVersion, Key: hex.EncodeToString(hash.Sum(nil))}
}

// answerSchema reads the file or the URL that a $ref names.
func (r *Resolved) answerSchema() sandbox.Answer {
	return worker.AskSchema.AnsweredBy(func(path string) ([]byte, error) {
		if worker.IsWebAddress(path) {
			return r.fetched(path)
		}
		data, err := r.inputs.Files.ReadFile(path)
		project := cmp.Or(source.RepositoryOf(source.RealPath(r.Place.Name)), ".")
		isOwn := source.Within(path, r.Place.Path) || source.IsPartOf(path, project)
		r.readsOutside = r.readsOutside || err == nil && !isOwn
		return data, err
	})
}

func (r *Resolved) fetched(url string) ([]byte, error) {
	if r.inputs.Fetched != nil {
		if data, found := r.inputs.Fetched(url); found {
			return data, nil
		}
	}
	return nil, fs.ErrNotExist
}

func (r *Resolved) addParts(parts []worker.Part) {
	contents := map[string][]byte{}
	for _, file := range r.loaded.Files {
		contents[file.Name] = file.Data
	}
	// The aliases of a subchart share its texts.
	texts := map[source.Place]*manifest.File{}
	for _, outlined := range parts {
		filesOf := func(listed []worker.PartFile) (files []chartFile) {
			for _, each := range listed {
				name := path.Join(outlined.Folder, each.Name)
				file := chartFile{name: each.Name, place: r.placeOf(name), data: each.Packed, isCRD: each.IsCRD}
				if len(file.data) == 0 {
					file.data = contents[name]
				}
				files = append(files, file)
			}
			return files
		}
		p := part{name: outlined.Name, fullPath: outlined.FullPath, within: outlined.Folder, folder: r.folder.Join(outlined.Folder)}
		p.templates = filesOf(outlined.Templates)
		p.files = filesOf(outlined.Files)
		if outlined.Disabled {
			r.disabled = append(r.disabled, p)
			continue
		}
		r.enabled = append(r.enabled, p)
		for _, file := range p.templates {
			if texts[file.place] == nil {
				texts[file.place] = file.text()
			}
			name, text := path.Join(outlined.FullPath, file.name), texts[file.place]
			r.templates[name] = &Template{Name: name, Syntax: gotemplate.New(name, text.Text), file: file, folder: p.folder, text: text}
		}
	}
}

// Inputs returns a digest of its values and templates.
func (r *Resolved) Inputs() string {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode(r.values.Given) // They were decoded from JSON or YAML.
	for _, template := range r.Templates() {
		_ = encoder.Encode(template.text.Text)
	}
	for _, file := range r.loaded.Files {
		if path.Base(file.Name) == "values.yaml" {
			_, _ = hash.Write(file.Data) // A hash takes any bytes.
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Template returns the one with a name, or nil.
func (r *Resolved) Template(name string) *Template {
	return r.templates[name]
}

// Templates returns those of the chart and of its enabled subcharts, by name.
func (r *Resolved) Templates() []*Template {
	return slices.SortedFunc(maps.Values(r.templates), func(a, b *Template) int { return strings.Compare(a.Name, b.Name) })
}

// TestedAPIs returns those that the templates ask .Capabilities about by name, as GROUP/VERSION or GROUP/VERSION/KIND.
func (r *Resolved) TestedAPIs() []string {
	return slices.Clone(r.testedAPIs())
}

func (r *Resolved) findTestedAPIs() (apis []string) {
	for _, syntax := range r.syntax {
		apis = append(apis, syntax.TestedAPIs()...)
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

// Uses reports whether a template names one of these fields or functions. Values count too, since tpl may run them.
func (r *Resolved) Uses(names ...string) bool {
	return slices.ContainsFunc(r.syntax, func(template *gotemplate.Template) bool { return template.Uses(names...) })
}

// IsUnrepeatable reports whether some template may give other text each time that it is rendered.
func (r *Resolved) IsUnrepeatable() bool {
	return r.unrepeatable()
}
