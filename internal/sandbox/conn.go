package sandbox

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"reflect"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// message is a request or a reply from the parent, or a question or the result from the child.
type message struct {
	// Name is that of the job or the question. A reply and a result have none.
	Name string
	// Limits come with a request, and Spent with a result.
	Limits Limits
	Spent  time.Duration
	// Error is set in place of the body.
	Error *string

	body []byte
}

func messageOf(body []byte, err error) message {
	if err != nil {
		return message{Error: new(err.Error())}
	}
	return message{body: body}
}

func (m message) err() error {
	if m.Error == nil {
		return nil
	}
	return errors.New(*m.Error)
}

// Bodies are CBOR, which unlike JSON keeps 1.0 from 1, as templates do, and takes any bytes as text.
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

// conn is one end of the pipes between a parent and a child.
type conn struct {
	in  *bufio.Reader
	out io.Writer
}

// send puts the lengths first, so that the reader need not scan a large message again as each piece arrives.
func (c conn) send(m message) error {
	header, err := encoding.Marshal(m)
	if err != nil {
		return err
	}
	start := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	start = binary.LittleEndian.AppendUint64(start, uint64(len(m.body)))
	if _, err := c.out.Write(append(start, header...)); err != nil {
		return err
	}
	_, err = c.out.Write(m.body)
	return err
}

func (c conn) receive() (m message, err error) {
	var lengths struct{ Header, Body uint64 }
	if err := binary.Read(c.in, binary.LittleEndian, &lengths); err != nil {
		return m, err
	}
	data := make([]byte, lengths.Header+lengths.Body)
	if _, err := io.ReadFull(c.in, data); err != nil {
		return m, err
	}
	err = decoding.Unmarshal(data[:lengths.Header], &m)
	m.body = data[lengths.Header:]
	return m, err
}
