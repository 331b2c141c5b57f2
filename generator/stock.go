package generator

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/cozystack/crdgate/internal/buildinfo"
)

// generatedFile is one CRD that the stock generator wrote.
type generatedFile struct {
	bytes.Buffer
	name string
}

func (*generatedFile) Close() error { return nil }

// generatedFiles is an output rule that keeps everything in memory.
type generatedFiles []*generatedFile

func (g *generatedFiles) Open(_ *loader.Package, name string) (io.WriteCloser, error) {
	file := &generatedFile{name: name}
	*g = append(*g, file)
	return file, nil
}

func (r *run) runStock() generatedFiles {
	var files generatedFiles
	if r.settings.crd != nil {
		ctx := *r.Context
		ctx.OutputRule = &files
		r.Problems.AddError(r.settings.crd.Generate(&ctx))
	}
	return files
}

// The stock generator stamps the version of the main module, which here is not controller-tools.
var versionStamp = regexp.MustCompile(`(?m)^    controller-gen\.kubebuilder\.io/version: (.*)$`)

func (r *run) stage(file *generatedFile) {
	data := file.Bytes()
	if omitted := r.settings.crd.OmitToolVersion; omitted == nil || !*omitted {
		if at := versionStamp.FindSubmatchIndex(data); at != nil {
			data = slices.Concat(data[:at[2]], []byte(buildinfo.ControllerTools()), data[at[3]:])
		}
	}
	if r.kinds.AnyMarked() {
		data, _ = r.annotateFile(file.name, data)
	}
	if path, isFile := r.output.PathOf(file.name); isFile {
		// A file that is not there, or cannot be read, has no annotations to lose.
		old, _ := os.ReadFile(path)
		r.warnOfRemovals(path, old, data)
	}
	out, err := r.output.Open(nil, file.name)
	if err == nil {
		_, err = out.Write(data)
		err = cmp.Or(err, out.Close())
	}
	r.Problems.AddError(err)
}
