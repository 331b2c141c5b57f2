package worker

import (
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

// branchFunction is what each condition of a traced render is piped through.
const branchFunction = "crdgateBranch"

// tracedFiles spares the many renders of an exploration from rewriting the same templates.
var tracedFiles = map[*common.File]*common.File{}

// traced returns a chart whose templates say which arms they reach.
func traced(chart *helmchart.Chart) *helmchart.Chart {
	chart = copyOf(chart)
	for _, p := range withSubcharts(chart, "") {
		for i, file := range p.chart.Templates {
			if tracedFiles[file] == nil {
				text := gotemplate.New(file.Name, string(file.Data)).Traced(branchFunction)
				tracedFiles[file] = &common.File{Name: file.Name, Data: []byte(text)}
			}
			p.chart.Templates[i] = tracedFiles[file]
		}
	}
	return chart
}

func (r *rendering) branch(number int, condition any) any {
	isTrue, _ := template.IsTrue(condition) // The branch itself refuses what has no truth.
	r.reached[gotemplate.Arm{Branch: number, IsTaken: isTrue}] = true
	return condition
}
