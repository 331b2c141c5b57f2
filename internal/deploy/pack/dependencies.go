package pack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// build packs a chart with the dependencies that its charts/ lacks, as internal/helm/chart/dependency_manager.go of
// source-controller v1.9 does. That adds none to a dependency, nor to an archive.
func (p *Packer) build(folder string) ([]artifact.File, error) {
	own, err := p.pack(folder)
	if err != nil || !p.From.IsDir(folder) {
		return own, err
	}
	files, isAdded := own, map[string]bool{}
	for _, dependency := range dependenciesIn(own) {
		if dependency == nil || isAdded[dependency.Name] || hasSubchart(own, dependency.Name) {
			continue
		}
		added, err := p.dependency(folder, dependency)
		if err != nil {
			return nil, err
		}
		isAdded[dependency.Name] = len(added) > 0
		for _, file := range added {
			file.Path = path.Join("charts", dependency.Name, file.Path)
			files = append(files, file)
		}
	}
	return files, nil
}

// dependenciesIn returns those of a chart's lock, however stale that is, or else those that it asks for.
func dependenciesIn(files []artifact.File) []*helmchart.Dependency {
	for _, name := range []string{"requirements.lock", "Chart.lock", "requirements.yaml"} {
		var list helmchart.Lock
		if file, err := Files(files).Read(name); err == nil && yaml.Unmarshal(file.Data, &list) == nil {
			return list.Dependencies
		}
	}
	return MetadataOf(files).Dependencies
}

func (p *Packer) dependency(folder string, dependency *helmchart.Dependency) ([]artifact.File, error) {
	if relative, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		files, err := p.pack(path.Join(folder, relative))
		if err != nil {
			return nil, err
		}
		return files, checkVersion(dependency, MetadataOf(files).Version)
	}
	if !strings.Contains(dependency.Repository, "://") {
		return nil, nil // Helm says that it is missing.
	}
	address := remote.Chart{URL: dependency.Repository, Name: dependency.Name, Version: dependency.Version}
	packed, isFetched := p.Resolver.Find(address)
	if !isFetched {
		p.unfetched = address.String()
		return nil, nil
	}
	return p.count(readArchive(p.Reader, packed))
}

func checkVersion(dependency *helmchart.Dependency, found string) error {
	allowed, err := semver.NewConstraint(dependency.Version)
	if err != nil {
		return fmt.Errorf("its dependency %s needs a version or a range, and has %q", dependency.Name, dependency.Version)
	}
	if version, err := semver.NewVersion(found); err == nil && !allowed.Check(version) {
		return fmt.Errorf("its lock or Chart.yaml asks for %s %s, and the folder has %s", dependency.Name, dependency.Version, found)
	}
	return nil
}

func hasSubchart(files []artifact.File, name string) bool {
	return slices.ContainsFunc(files, func(file artifact.File) bool {
		if isArchive, _ := path.Match("charts/"+name+"-*.tgz", file.Path); isArchive {
			return true
		}
		isDefinition, _ := path.Match("charts/*/Chart.yaml", file.Path)
		return isDefinition && MetadataOf([]artifact.File{{Path: "Chart.yaml", Data: file.Data}}).Name == name
	})
}
