// Package config reads .crdgate.yaml, and applies its rule severities and ignores to a result.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// FileName is what the file is called.
const FileName = ".crdgate.yaml"

// Config is the file's content, with its paths made relative to the working folder.
// The zero value stands for no file.
type Config struct {
	// Version is the format's, and may be left out.
	Version       int               `yaml:"version"`
	Paths         []string          `yaml:"paths"`
	Exclude       []string          `yaml:"exclude"`
	KubeVersion   string            `yaml:"kubeVersion"`
	FluxVersion   string            `yaml:"fluxVersion"`
	ArgoVersion   string            `yaml:"argoVersion"`
	ServerSide    *bool             `yaml:"serverSide"`
	NodePortRange string            `yaml:"nodePortRange"`
	APIs          []string          `yaml:"apis"`
	Repos         map[string]string `yaml:"repos"`
	FailUnchecked string            `yaml:"failUnchecked"`
	Sources       []string          `yaml:"sources"`
	SourcesFrom   string            `yaml:"sourcesFrom"`
	Resources     bool              `yaml:"resources"`
	With          []string          `yaml:"with"`
	GoTypes       []string          `yaml:"goTypes"`
	Deployer      string            `yaml:"deployer"`
	Explore       bool              `yaml:"explore"`
	Strict        bool              `yaml:"strict"`
	Rules         map[string]string `yaml:"rules"`
	Severities    []Severity        `yaml:"severities"`
	Charts        []Chart           `yaml:"charts"`
	ChartDefaults ChartSettings     `yaml:"chartDefaults"`
	Platforms     []Platform        `yaml:"platforms"`
	Diff          Diff              `yaml:"diff"`
	Ignore        []Ignore          `yaml:"ignore"`

	// folder holds the file, and root is its real path.
	folder, root string
	path         string
	object       *manifest.Object
	excludes     []pathPattern
}

// Diff makes "crdgate check" compare the paths with a git revision.
type Diff struct {
	Base       string `yaml:"base"`
	AllowAlpha bool   `yaml:"allowAlpha"`
	OnlyNew    bool   `yaml:"onlyNew"`
}

// Find loads the nearest file from the working folder up to the repository's root, if there is one.
func Find() (*Config, error) {
	for folder := "."; ; folder = filepath.Join(folder, "..") {
		path := filepath.Join(folder, FileName)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return Load(path)
		}
		if _, err := os.Stat(filepath.Join(folder, ".crdgate.yml")); err == nil {
			return nil, fmt.Errorf("%s is not read; rename it to %s", filepath.Join(folder, ".crdgate.yml"), FileName)
		}
		_, err := os.Stat(filepath.Join(folder, ".git"))
		if absolute := source.RealPath(folder); err == nil || absolute == filepath.Dir(absolute) || !filepath.IsAbs(absolute) {
			return &Config{}, nil
		}
	}
}

// Load reads a file. Each mistake in it is one of the joined errors, with its line.
func Load(path string) (*Config, error) {
	if err := source.CheckRegular(path); err != nil && path != os.DevNull {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, source.Unreadable(path, err)
	}
	c, err := decode(path, data)
	if err != nil && source.LeadsOutside(path) {
		return nil, fmt.Errorf("%s is a symbolic link out of the repository, and what it leads to is no valid configuration", path)
	}
	return c, err
}

func decode(path string, data []byte) (*Config, error) {
	file, err := manifest.NewFile(path, data)
	if err != nil {
		return nil, err
	}
	c := &Config{path: path, folder: filepath.Dir(path), root: source.RealPath(filepath.Dir(path))}
	if err := c.parse(file); err != nil {
		return nil, err
	}
	c.resolve(c.Paths)
	c.resolve(c.With)
	c.SourcesFrom = c.resolved(c.SourcesFrom)
	for url, folder := range c.Repos {
		c.Repos[url] = c.resolved(folder)
	}
	c.resolveGoTypes()
	c.resolveSettings(&c.ChartDefaults)
	for i := range c.Charts {
		c.resolveChart(&c.Charts[i])
	}
	for i := range c.Platforms {
		c.resolvePlatform(&c.Platforms[i])
	}
	return c, nil
}

func (c *Config) resolve(paths []string) {
	for i, path := range paths {
		paths[i] = c.resolved(path)
	}
}

// resolveGoTypes leaves import paths alone. As for the go command, a folder starts with a dot.
func (c *Config) resolveGoTypes() {
	for i, pattern := range c.GoTypes {
		if !strings.HasPrefix(pattern, ".") {
			continue
		}
		c.GoTypes[i] = filepath.ToSlash(c.resolved(pattern))
		if filepath.IsLocal(c.GoTypes[i]) {
			c.GoTypes[i] = "./" + c.GoTypes[i]
		}
	}
}

func (c *Config) resolved(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.folder, filepath.FromSlash(path))
}

// Targets returns what "crdgate check" validates: the paths or, if the file names nothing, its whole folder.
func (c *Config) Targets() []string {
	if len(c.Paths)+len(c.Charts)+len(c.Platforms) == 0 {
		return []string{c.resolved(".")}
	}
	return c.Paths
}
