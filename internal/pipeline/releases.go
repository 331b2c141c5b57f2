package pipeline

import (
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
)

// on returns the plan for one Kubernetes release.
func (p Plan) on(release kube.Target) Plan {
	p.Options.Version = release.Version
	p.KubeVersion = release.Written
	return p
}

// onEachRelease runs a plan for each of its releases, and merges the results.
// A finding that holds for only some of them names those.
func (p Plan) onEachRelease(run func(Plan) (finding.Result, error)) (total finding.Result, err error) {
	releases := p.Releases
	switch len(releases) {
	case 0:
		return run(p)
	case 1:
		return run(p.on(releases[0]))
	}
	var findings releaseFindings
	for i, release := range releases {
		result, err := run(p.on(release))
		if err != nil {
			return total, err
		}
		p.Changes, p.Rendered = nil, nil
		findings.add(release.Version, finding.InOrder(result.Findings))
		if i == 0 {
			total = result
			continue
		}
		total.Counts = total.Max(result.Counts)
		total.Skipped = append(total.Skipped, result.Skipped...)
		total.Notes = append(total.Notes, result.Notes...)
		total.Failures = append(total.Failures, result.Failures...)
	}
	total.Findings = findings.merged(len(releases))
	return total, nil
}

// sighting is what makes the findings of two releases one. It has the severity, so that a release
// that only warns is never named in an error.
type sighting struct {
	key            finding.Key
	severity       finding.Severity
	entry          string
	file, revision string
	line, column   int
}

// releaseFindings collects findings in the words of the oldest release that gives each.
type releaseFindings struct {
	findings []finding.Finding
	versions [][]kube.Version
	// indexes has several entries where one release gives several findings with one key at one place.
	indexes map[sighting][]int
}

func (r *releaseFindings) add(version kube.Version, findings []finding.Finding) {
	if r.indexes == nil {
		r.indexes = map[sighting][]int{}
	}
	seen := map[sighting]int{}
	for i, f := range findings {
		if i > 0 && finding.IsRepeat(findings[i-1], f) && findings[i-1].Key() == f.Key() && findings[i-1].Entry == f.Entry {
			continue
		}
		at := sighting{
			key: f.Key(), severity: f.Severity, entry: f.Entry,
			file: f.File, revision: f.Revision, line: f.Line, column: f.Column,
		}
		if seen[at] == len(r.indexes[at]) {
			r.indexes[at] = append(r.indexes[at], len(r.findings))
			r.findings = append(r.findings, f)
			r.versions = append(r.versions, nil)
		}
		index := r.indexes[at][seen[at]]
		r.versions[index] = append(r.versions[index], version)
		seen[at]++
	}
}

func (r *releaseFindings) merged(releaseCount int) []finding.Finding {
	for i, versions := range r.versions {
		if len(versions) == releaseCount {
			continue
		}
		f := &r.findings[i]
		for _, version := range versions {
			f.KubeVersions = append(f.KubeVersions, version.String())
		}
	}
	return r.findings
}
