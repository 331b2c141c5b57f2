// Package output stages what controller-tools' generators write, which would otherwise truncate
// files at once and discard write errors.
package output

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/cozystack/crdgate/internal/atomicfile"
)

// Staged is an output rule that holds back what Rule would write.
type Staged struct {
	Rule genall.OutputRule
	// Batch takes the files. Its owner commits it.
	Batch *atomicfile.Batch

	streamed []*item
}

type item struct {
	bytes.Buffer
	output *Staged
	pkg    *loader.Package
	name   string
}

// Open implements genall.OutputRule.
func (s *Staged) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	return &item{output: s, pkg: pkg, name: name}, nil
}

func (i *item) Close() error {
	s := i.output
	if folder, isFile := s.folder(i.pkg); isFile {
		s.Batch.Add(filepath.Join(folder, i.name), i.Bytes())
	} else {
		s.streamed = append(s.streamed, i)
	}
	return nil
}

// PathOf returns where a file that belongs to no package goes, if it goes to disk.
func (s *Staged) PathOf(name string) (path string, isFile bool) {
	folder, isFile := s.folder(nil)
	return filepath.Join(folder, name), isFile
}

// folder says where the stock rules put a file; they have no method that tells.
func (s *Staged) folder(pkg *loader.Package) (folder string, isFile bool) {
	switch rule := s.Rule.(type) {
	case genall.OutputToDirectory:
		return string(rule), true
	case genall.OutputArtifacts:
		switch {
		case pkg == nil:
			return string(rule.Config), true
		case rule.Code != "":
			return string(rule.Code), true
		case len(pkg.CompiledGoFiles) > 0:
			return filepath.Dir(pkg.CompiledGoFiles[0]), true
		}
	}
	return "", false
}

// Flush hands Rule the items that are not files, such as those for standard output.
func (s *Staged) Flush() error {
	for _, i := range s.streamed {
		out, err := s.Rule.Open(i.pkg, i.name)
		if err == nil {
			_, err = out.Write(i.Bytes())
			err = cmp.Or(err, out.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", i.name, err)
		}
	}
	return nil
}
