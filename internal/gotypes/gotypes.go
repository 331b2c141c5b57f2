// Package gotypes leads from a finding in a generated CRD back to the Go field or marker behind it.
//
// Nothing is compiled or type-checked. The go command lists the packages, and only those that a finding's path
// passes through are parsed.
package gotypes

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// Locate sets GoFile and GoLine on the findings in CRDs whose kinds the packages declare.
// It loads nothing unless there is a finding in a CRD.
func Locate(result *finding.Result, patterns []string) {
	if len(patterns) == 0 || !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.InCRD != nil }) {
		return
	}
	p := newProgram()
	for _, pattern := range patterns {
		if err := p.load(pattern); err != nil {
			result.Fail(fmt.Errorf("cannot load the Go types %s: %w", pattern, err))
		}
	}
	workingFolder := source.RealPath(".")
	for i := range result.Findings {
		f := &result.Findings[i]
		if f.InCRD == nil {
			continue
		}
		at := p.locate(*f.InCRD)
		if !at.IsValid() {
			continue
		}
		position := p.files.PositionFor(at, false)
		f.GoFile = relativeTo(workingFolder, position.Filename)
		f.GoLine = position.Line
	}
	for _, gap := range slices.Compact(slices.Sorted(slices.Values(p.gaps))) {
		result.Note(finding.Unchecked, "", gap)
	}
}

func relativeTo(folder, file string) string {
	if relative, err := filepath.Rel(folder, source.RealPath(file)); err == nil {
		return relative
	}
	return file
}

// locate returns the marker behind a place, or else its field, or else the nearest field above it that Go still has.
func (p *program) locate(place finding.CRDPlace) token.Pos {
	kind := p.findKind(place)
	if kind == nil {
		return token.NoPos
	}
	at := p.follow(target{position: kind.spec.Name.Pos()}.through(kind))
	for _, step := range place.Steps {
		next, found := p.step(at, step)
		if !found {
			return at.position
		}
		at = p.follow(next)
	}
	if marker := at.marker(place); marker.IsValid() {
		return marker
	}
	return at.position
}

// findKind prefers the storage version where the place has no version.
func (p *program) findKind(place finding.CRDPlace) (first *namedType) {
	for _, root := range p.roots {
		parsed := p.parse(root)
		kind := parsed.types[place.Kind]
		if kind == nil || parsed.group != place.Group {
			continue
		}
		if parsed.version == place.Version || place.Version == "" && slices.ContainsFunc(kind.markers, isStorageVersion) {
			return kind
		}
		if first == nil && place.Version == "" {
			first = kind
		}
	}
	return first
}
