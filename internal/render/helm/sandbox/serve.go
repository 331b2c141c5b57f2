package sandbox

import (
	"bufio"
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/cozystack/crdgate/internal/render/helm/sandbox/process"
)

// A child takes over here and not in main, so that it skips the start-up of most of Kubernetes, and a test binary can be one.
func init() {
	if !process.IsChild() {
		return
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	limitProcess()
	parent := &line{in: bufio.NewReader(os.Stdin), out: os.Stdout}
	for {
		next, err := receive[order](parent)
		if err == nil {
			err = send(parent, report{Ending: serve(next, parent)})
		}
		if err != nil {
			die(err)
		}
	}
}

// session is the child's state during one render.
type session struct {
	parent      *line
	lastEntered string
}

func serve(o order, parent *line) *ending {
	done := make(chan struct{})
	defer close(done)
	go watch(done)

	s := &session{parent: parent}
	texts, err := s.render(o)
	end := &ending{Texts: texts, LastEntered: s.lastEntered}
	if err != nil {
		end.Error = err.Error()
	}
	size := len(end.Error)
	for _, text := range texts {
		size += len(text)
	}
	if size > maxOutputBytes {
		die(errOutput)
	}
	return end
}

func (s *session) render(o order) (map[string]string, error) {
	kubeVersion, err := common.ParseKubeVersion(o.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *kubeVersion
	capabilities.APIVersions = o.APIVersions

	chart := o.Chart.unpack()
	const skipSchema = true // The caller checks it, once for all renders.
	values, err := commonutil.ToRenderValuesWithSchemaValidation(chart, o.Values, o.Release, capabilities, skipSchema)
	if err != nil {
		return nil, err
	}
	functions := template.FuncMap{"lookup": s.lookUp, EnterFunction: s.enter, HasFunction: s.has}
	maps.Copy(functions, repeatableFunctions(o.Release.Revision))
	maps.Copy(functions, copyFunctions())
	maps.Copy(functions, certificateFunctions())
	return engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), chart, values)
}

func (s *session) enter(template string) string {
	s.lastEntered = template
	return ""
}

func (s *session) lookUp(apiVersion, kind, namespace, name string) (map[string]any, error) {
	reply := s.ask(report{Lookup: &Lookup{s.lastEntered, apiVersion, kind, namespace, name}})
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply.Found, nil
}

func (s *session) has(served common.VersionSet, api string) bool {
	return s.ask(report{APITest: &APITest{s.lastEntered, api, served.Has(api)}}).Has
}

func (s *session) ask(question report) answer {
	if err := send(s.parent, question); err != nil {
		die(err)
	}
	reply, err := receive[answer](s.parent)
	if err != nil {
		die(err)
	}
	return reply
}
