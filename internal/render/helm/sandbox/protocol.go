package sandbox

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"
	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// order is what the parent sends to start a render.
type order struct {
	Chart       packedChart
	Values      map[string]any
	Release     common.ReleaseOptions
	KubeVersion string
	APIVersions common.VersionSet
}

func orderOf(job Job) order {
	return order{pack(job.Chart), job.Values, job.Release, job.KubeVersion, job.APIVersions}
}

// report is what the child sends: a question, or the end of the render. One field is set.
type report struct {
	Lookup  *Lookup
	APITest *APITest
	Ending  *ending
}

type ending struct {
	Texts       map[string]string
	LastEntered string
	Error       string
}

// answer is the parent's reply to a question.
type answer struct {
	Found map[string]any
	Has   bool
	Error string
}

// packedChart is what the engine reads of a chart, with the subcharts that Helm's type keeps private.
type packedChart struct {
	Metadata         *helmchart.Metadata
	Values           map[string]any
	Templates, Files []*common.File
	Subcharts        []packedChart
}

func pack(chart *helmchart.Chart) packedChart {
	packed := packedChart{Metadata: chart.Metadata, Values: chart.Values, Templates: chart.Templates, Files: chart.Files}
	for _, subchart := range chart.Dependencies() {
		packed.Subcharts = append(packed.Subcharts, pack(subchart))
	}
	return packed
}

func (p packedChart) unpack() *helmchart.Chart {
	chart := &helmchart.Chart{Metadata: p.Metadata, Values: p.Values, Templates: p.Templates, Files: p.Files}
	for _, subchart := range p.Subcharts {
		chart.AddDependency(subchart.unpack())
	}
	return chart
}

// line carries messages as CBOR, which unlike JSON keeps 1.0 from 1, as templates do, and takes any bytes as text.
type line struct {
	in  *bufio.Reader
	out io.Writer
}

// The options are constant and valid, so they give no error.
var (
	encoding, _ = cbor.EncOptions{NilContainers: cbor.NilContainerAsEmpty}.EncMode()
	decoding, _ = cbor.DecOptions{
		DefaultMapType:   reflect.TypeFor[map[string]any](),
		IntDec:           cbor.IntDecConvertSignedOrFail,
		UTF8:             cbor.UTF8DecodeInvalid,
		MaxNestedLevels:  math.MaxUint16,
		MaxArrayElements: math.MaxInt32,
		MaxMapPairs:      math.MaxInt32,
	}.DecMode()
)

// send puts the length first, so that the reader need not scan a large message again as each piece arrives.
func send[Message order | report | answer](l *line, message Message) error {
	data, err := encoding.Marshal(message)
	if err != nil {
		return err
	}
	if err := binary.Write(l.out, binary.LittleEndian, uint64(len(data))); err != nil {
		return err
	}
	_, err = l.out.Write(data)
	return err
}

func receive[Message order | report | answer](l *line) (message Message, err error) {
	var length uint64
	if err := binary.Read(l.in, binary.LittleEndian, &length); err != nil {
		return message, err
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(l.in, data); err != nil {
		return message, err
	}
	err = decoding.Unmarshal(data, &message)
	return message, err
}
