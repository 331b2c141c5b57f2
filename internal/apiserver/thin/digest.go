package thin

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/cozystack/crdgate/internal/crdschema"
)

// digest stands for a schema, less the words of its descriptions. Its seed is drawn anew in each run, so no input can
// make two collide; by chance, those of 100,000 fields do so once in a thousand million runs.
type digest uint64

var seed = maphash.MakeSeed()

// summary describes a node with all that is beneath it.
type summary struct {
	digest   digest
	hasRules bool
}

// add takes in a child, in any order.
func (s *summary) add(keyword, name string, child summary) {
	type edge struct {
		keyword, name string
		child         digest
	}
	s.digest += digest(maphash.Comparable(seed, edge{keyword, name, child.digest}))
	s.hasRules = s.hasRules || child.hasRules
}

// hasher reuses one buffer.
type hasher struct {
	buffer []byte
}

// ownKeywords describes a node without the schemas of its properties, items and map values.
func (h *hasher) ownKeywords(node *crdschema.Schema) summary {
	bare := *node
	bare.Description = ""
	bare.Properties = nil
	if node.Items != nil {
		items := *node.Items
		items.Schema = nil
		bare.Items = &items
	}
	if node.AdditionalProperties != nil {
		values := *node.AdditionalProperties
		values.Schema = nil
		bare.AdditionalProperties = &values
	}
	own := summary{digest: h.encoded(&bare), hasRules: len(node.XValidations) > 0}
	own.add("presence", "", summary{digest: presence(node)})
	for _, branches := range [][]crdschema.Schema{node.AllOf, node.AnyOf, node.OneOf} {
		for i := range branches {
			own.add("branch", strconv.Itoa(i), summary{digest: presence(&branches[i])})
		}
	}
	return own
}

// encoded digests the node's protobuf form, which has every keyword, also those that a later release adds.
func (h *hasher) encoded(node *crdschema.Schema) digest {
	size := node.Size()
	h.buffer = slices.Grow(h.buffer[:0], size)[:size]
	_, _ = node.MarshalToSizedBuffer(h.buffer) // It fails on nothing.
	return digest(maphash.Bytes(seed, h.buffer))
}

// presence tells an empty keyword from an absent one, as some of the server's checks do and protobuf does not.
func presence(node *crdschema.Schema) digest {
	return digest(maphash.Comparable(seed, [...]bool{
		node.Description != "", node.Properties != nil, node.Required != nil, node.Enum != nil,
		node.AllOf != nil, node.AnyOf != nil, node.OneOf != nil,
		node.Dependencies != nil, node.Definitions != nil, node.PatternProperties != nil,
		node.XListMapKeys != nil, node.XValidations != nil,
	}))
}
