package sample

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/sample/regexsearch"
)

// formats holds a value of each string format that the server checks, by its name without dashes.
var formats = map[string]string{
	"bsonobjectid": "507f1f77bcf86cd799439011", "uri": "https://example.com", "email": "a@example.com", "hostname": "example.com",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24", "mac": "02:00:00:00:00:01",
	"uuid": "00000000-0000-1000-8000-000000000000", "uuid3": "00000000-0000-3000-8000-000000000000",
	"uuid4": "00000000-0000-4000-8000-000000000000", "uuid5": "00000000-0000-5000-8000-000000000000",
	"isbn": "0321751043", "isbn10": "0321751043", "isbn13": "9780321751041", "creditcard": "4111111111111111", "ssn": "111-11-1111",
	"hexcolor": "#ffffff", "rgbcolor": "rgb(0,0,0)", "byte": "YQ==",
	"date": "2006-01-02", "duration": "1s", "datetime": "2006-01-02T15:04:05Z",
}

// OfFormat returns a value of a node's string format, if it has one that the server checks.
func OfFormat(node *crdschema.Schema) (string, bool) {
	text, found := formats[strings.ReplaceAll(node.Format, "-", "")]
	return text, found
}

// Query describes the strings that a node's pattern and lengths allow.
func Query(node *crdschema.Schema) regexsearch.Query {
	query := regexsearch.Query{MinLength: int(ptr.Deref(node.MinLength, 0)), MaxLength: int(ptr.Deref(node.MaxLength, -1))}
	if node.Pattern != "" {
		query.Match = []string{node.Pattern}
	}
	return query
}

type stringKey struct {
	pattern              string
	minLength, maxLength int
}

// plainStrings returns a few short strings that a node's pattern and lengths allow, the plainest first.
func (s *Sampler) plainStrings(node *crdschema.Schema) []any {
	query := Query(node)
	key := stringKey{node.Pattern, query.MinLength, query.MaxLength}
	if s.strings[key] == nil {
		var found []any
		for _, length := range []int{1, 2, 3, 0} {
			query.MinLength = min(max(key.minLength, length), maxSize)
			if text, verdict := regexsearch.Find(query); verdict == regexsearch.Found && !slices.Contains(found, any(text)) {
				found = append(found, text)
			}
		}
		if pattern, err := regexp.Compile(node.Pattern); err == nil && node.Pattern != "" && len(found) > 0 {
			// A transition rule needs two values.
			query.Avoid = "^" + regexp.QuoteMeta(fmt.Sprint(found[0])) + "$"
			if text, verdict := regexsearch.Find(query); verdict == regexsearch.Found && !slices.Contains(found, any(text)) {
				found = append(found, text)
			}
			for _, text := range commonTexts {
				if pattern.MatchString(text) {
					found = append(found, text)
				}
			}
		}
		if found == nil {
			found = []any{"a"}
		}
		s.strings[key] = found
	}
	return s.strings[key]
}

// commonTexts are what rules tend to ask for without spelling it out.
var commonTexts = []string{
	"A", "a b", "a-", "a_b", "*", "0", "1s", "1.5s", "1Gi", "1.0.0", "/a",
	"192.0.2.1", "192.0.2.0/24", "2001:db8::1", "2001:db8::/32",
	"https://example.com", "a.example.com", "*.example.com", "2006-01-02T15:04:05+01:00",
}

// maxTextSize is about the most that etcd stores. Only the likeliest text is padded that far.
const maxTextSize = 3 << 19

// Texts returns strings that a node's format and rules may allow, each padded to at least a length.
func Texts(node *crdschema.Schema, length int) (texts []any) {
	var seeds []string
	if text, formatted := OfFormat(node); formatted {
		seeds = append(seeds, text)
	}
	for _, rule := range node.XValidations {
		_, constants := celsyntax.Vocabulary(rule.Rule)
		for _, constant := range constants {
			if text, isText := constant.(string); isText {
				seeds = append(seeds, text)
			}
		}
	}
	for i, seed := range slices.Concat(seeds, commonTexts) {
		longest := maxSize
		if i == 0 {
			longest = maxTextSize
		}
		missing := max(min(length, longest)-len(seed), 0)
		// Letters, labels of a host name, and groups of base64.
		for _, filler := range []string{"a", "a.", "AAAA"} {
			padding := strings.Repeat(filler, (missing+len(filler)-1)/len(filler))
			for _, text := range []any{seed + padding, padding + seed} {
				if !slices.Contains(texts, text) {
					texts = append(texts, text)
				}
			}
		}
	}
	return texts
}

func (s *Sampler) text(node *crdschema.Schema) any {
	if text, formatted := OfFormat(node); formatted && !s.Chance(0.1) {
		return text
	}
	switch constant := s.constant().(type) {
	case string:
		if s.Chance(0.5) {
			return Pick(s, []string{constant, constant, constant + "a", "a" + constant})
		}
	case int64:
		if constant >= 0 && constant < maxSize && (node.MaxLength == nil || constant <= *node.MaxLength) && s.Chance(0.3) {
			return strings.Repeat("a", int(constant)+s.random.IntN(2))
		}
	}
	if node.Pattern == "" && s.Chance(0.25) {
		return Pick(s, commonTexts)
	}
	return Pick(s, s.plainStrings(node))
}

func (s *Sampler) number(node *crdschema.Schema) any {
	near := []any{s.constant()}
	allowed := slices.DeleteFunc(Numbers(node, near), func(value any) bool { return !inRange(node, asFloat(value)) })
	if len(allowed) == 0 {
		return int64(1)
	}
	return Pick(s, allowed)
}

func inRange(node *crdschema.Schema, n float64) bool {
	return (node.Minimum == nil || n > *node.Minimum || n == *node.Minimum && !node.ExclusiveMinimum) &&
		(node.Maximum == nil || n < *node.Maximum || n == *node.Maximum && !node.ExclusiveMaximum)
}

// Edges returns a node's numeric bounds.
func Edges(node *crdschema.Schema) (edges []any) {
	for _, bound := range []*float64{node.Minimum, node.Maximum, node.MultipleOf} {
		if bound != nil {
			edges = append(edges, asValue(*bound))
		}
	}
	return edges
}

// Numbers returns values of a node's type and step on both sides of its own bounds and the given
// edges, and between them. If any number tells two sets of such bounds apart, one of these does.
func Numbers(node *crdschema.Schema, edges []any) (values []any) {
	step := 1.0
	points := []float64{1}
	if node.MultipleOf != nil && *node.MultipleOf > 0 {
		step = *node.MultipleOf
	}
	for _, edge := range slices.Concat(edges, Edges(node)) {
		if n := asFloat(edge); !math.IsNaN(n) {
			points = append(points, n)
		}
	}
	var numbers []float64
	for _, point := range points {
		for _, offset := range []float64{0, 1, -1, 2, -2} {
			numbers = append(numbers, (math.Floor(point/step)+offset)*step)
		}
	}
	if node.MultipleOf == nil && node.Type != "integer" && !node.XIntOrString {
		slices.Sort(points)
		for i, point := range points {
			next := points[min(i+1, len(points)-1)]
			numbers = append(numbers, point, point+0.5, point-0.5, (point+next)/2)
			// These are multiples of no likely step.
			numbers = append(numbers, point+(next-point)/math.Pi, point+1/math.Pi, point-1/math.Pi)
		}
	}
	for _, n := range numbers {
		if value := asValue(n); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func asValue(n float64) any {
	if n == math.Trunc(n) && math.Abs(n) < math.MaxInt64 {
		return int64(n)
	}
	return n
}

// asFloat returns NaN for what is not a number.
func asFloat(value any) float64 {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case float64:
		return value
	}
	return math.NaN()
}
