package worker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// Request is one render.
type Request struct {
	Input
	Release     common.ReleaseOptions
	Helm        profile.HelmVersion
	APIVersions []string
	Chance      Chance
	// CheckSchema checks the values first, and Measure works out the size of the stored release.
	CheckSchema, Measure bool
	// Probe lets the parent decide the tests of .Capabilities, and tells it which template asks.
	Probe bool
	// Trace has it tell which arms it reaches.
	Trace bool
}

// Result is what a render gave. It may have failed.
type Result struct {
	// Texts are by the names of their templates.
	Texts map[string]string
	// Error is Helm's, and IsSchemaError set if that is about the values.
	Error         string
	IsSchemaError bool
	// LastTemplate is the last that a probe entered.
	LastTemplate string
	// Tested are the APIs that the templates asked .Capabilities about.
	Tested []string
	// Missed is the last lookup that found nothing. The parent hears of each only once.
	Missed  *Lookup
	Size    Size
	Reached []gotemplate.Arm
}

// Lookup is a call of the template function.
type Lookup struct {
	Template, APIVersion, Kind, Namespace, Name string
}

// Found is the reply to a lookup.
type Found struct {
	Objects []map[string]any
	// StandIn, if set, has an object made up in that style. It is added to a list, and laid beneath a single object.
	StandIn *standin.Style
}

// APITest is a call of APIVersions.Has. Served is what that would answer.
type APITest struct {
	Template, API string
	Served        bool
}

// enterFunction is what each template of a probe calls first, with its name.
const enterFunction = "crdgateEnter"

// rendering is the state of the render that is under way.
type rendering struct {
	request  Request
	resolved *resolved
	result   Result
	tested   map[string]bool
	reached  map[gotemplate.Arm]bool
}

// current is for the methods that templates call, which have no other way to it.
var current *rendering

func render(request Request) (Result, error) {
	chart, err := resolve(request.Input)
	if err != nil {
		return Result{}, err
	}
	r := &rendering{request: request, resolved: chart, tested: map[string]bool{}, reached: map[gotemplate.Arm]bool{}}
	current = r
	defer func() { current = nil }()
	r.result.Texts, err = r.run()
	r.result.Tested = slices.Sorted(maps.Keys(r.tested))
	r.result.Reached = slices.Collect(maps.Keys(r.reached))
	if err != nil {
		r.result.Error = err.Error()
		return r.result, nil // The parent needs the rest of the result too.
	}
	documents := 0
	for _, text := range r.result.Texts {
		documents += strings.Count(text, "\n---")
	}
	sandbox.CountObjects(documents)
	if request.Measure {
		r.result.Size = measure(chart.chart, request, r.result.Texts)
	}
	return r.result, nil
}

func (r *rendering) run() (map[string]string, error) {
	kubeVersion, err := common.ParseKubeVersion(r.request.KubeVersion)
	if err != nil {
		return nil, err
	}
	chart := r.resolved.chart
	values, err := r.values()
	if err != nil {
		return nil, err
	}
	known := &capabilities{Capabilities: *common.DefaultCapabilities, APIVersions: r.request.APIVersions}
	known.KubeVersion = *kubeVersion
	known.HelmVersion.Version = cmp.Or(r.request.Helm.Reported(), known.HelmVersion.Version)
	values["Capabilities"] = known
	if r.request.Trace {
		chart = traced(chart)
	}
	if r.request.Probe {
		chart = instrumented(chart)
	}
	functions := template.FuncMap{"lookup": r.lookUp, enterFunction: r.enter, branchFunction: r.branch}
	maps.Copy(functions, repeatableFunctions(r.request.Chance, r.request.Release.Revision))
	maps.Copy(functions, copyFunctions())
	return engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), chart, values)
}

// values returns all that the templates get, once the chart's own have passed its schema.
func (r *rendering) values() (common.Values, error) {
	chart := r.resolved.chart
	own, err := coalesce(chart, r.request.Values, r.request.Helm)
	if err != nil {
		return nil, err
	}
	if r.request.CheckSchema {
		if err := commonutil.ValidateAgainstSchema(chart, own); err != nil {
			r.result.IsSchemaError = true
			const heading = "values don't meet the specifications of the schema(s) in the following chart(s):\n"
			return nil, errors.New(sortedComplaints(heading + err.Error()))
		}
	}
	// A chart with nothing but its metadata spares Helm merging the values again.
	values, err := commonutil.ToRenderValuesWithSchemaValidation(
		&helmchart.Chart{Metadata: chart.Metadata}, nil, r.request.Release, nil, true)
	values["Values"] = own
	return values, err
}

// instrumented returns a chart whose templates say when they start.
func instrumented(chart *helmchart.Chart) *helmchart.Chart {
	chart = copyOf(chart)
	for _, p := range withSubcharts(chart, "") {
		for i, file := range p.chart.Templates {
			if !strings.HasPrefix(path.Base(file.Name), "_") {
				call := "{{" + enterFunction + " .Template.Name}}"
				p.chart.Templates[i] = &common.File{Name: file.Name, Data: append([]byte(call), file.Data...)}
			}
		}
	}
	return chart
}

func (r *rendering) enter(template string) string {
	r.result.LastTemplate = template
	return ""
}

// lookUp shapes what is found as Helm's own function does.
func (r *rendering) lookUp(apiVersion, kind, namespace, name string) (map[string]any, error) {
	lookup := Lookup{r.result.LastTemplate, apiVersion, kind, namespace, name}
	found, err := AskLookup.Ask(lookup)
	if len(found.Objects) == 0 {
		r.result.Missed = &lookup
	}
	if err != nil {
		return nil, err
	}
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	objects := found.Objects
	if found.StandIn != nil {
		standIn := r.resolved.vocabulary().Object(gvk, namespace, name, *found.StandIn)
		if len(objects) > 0 && name != "" {
			// The release's own object, with the status that a controller would give it.
			objects[0] = loader.MergeMaps(standIn, objects[0])
		} else {
			objects = append(objects, standIn)
		}
	}
	switch {
	case name == "":
		items := make([]any, len(objects))
		for i, object := range objects {
			items[i] = object
		}
		list := map[string]any{"apiVersion": gvk.GroupVersion().String(), "kind": kind + "List", "metadata": map[string]any{}}
		list["items"] = items
		return list, nil
	case len(objects) == 0:
		return map[string]any{}, nil
	}
	return objects[0], nil
}

// capabilities is Helm's type, with a list of APIs that knows what it is asked.
type capabilities struct {
	common.Capabilities
	APIVersions apiVersions
}

type apiVersions []string

// Has is the method that templates call.
func (all apiVersions) Has(api string) (bool, error) {
	isServed := slices.Contains(all, api)
	if current.request.Probe {
		return AskHas.Ask(APITest{Template: current.result.LastTemplate, API: api, Served: isServed})
	}
	current.tested[api] = true
	return isServed, nil
}

// Pieces gives what Helm's SplitManifests does, whose regular expression is slow on megabytes of CRDs.
func Pieces(output string) (pieces []string) {
	rest := strings.TrimPrefix(strings.TrimLeftFunc(output, unicode.IsSpace), "---")
	for rest != "" {
		piece := rest
		rest = ""
		if end := strings.Index(piece, "\n---"); end >= 0 {
			piece, rest = piece[:end+len("\n")], piece[end+len("\n---"):]
		}
		if piece = strings.TrimLeftFunc(piece, unicode.IsSpace); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}
