// Package secret keeps values out of a report once they have left their Secret.
//
// A finding about a Secret itself never quotes its data. But a lookup or a valuesFrom can take a value anywhere,
// so those are gathered during a run, and looked for in its result.
package secret

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Set is safe for concurrent use. A nil Set takes nothing.
type Set struct {
	mutex sync.Mutex
	// values are those that are not yet turned into forms.
	values map[string]bool
	// public are the texts that stay visible, and known the forms so far.
	public, known map[string]bool
	// forms holds each way of writing a value, in lower case, under its first minLength bytes.
	forms map[string][]string
	// pieces holds every run of pieceLength bytes of them.
	pieces map[string]bool
	// files are those whose lines are not shown.
	files map[string]bool
}

const (
	// minLength is that below which a value is in most messages by chance.
	minLength = 4
	// pieceLength is that from which a part of a value is unlikely to be.
	pieceLength = 8
)

// NewSet returns an empty one.
func NewSet() *Set {
	return &Set{
		values: map[string]bool{},
		public: map[string]bool{"true": true, "false": true, "null": true},
		known:  map[string]bool{},
		forms:  map[string][]string{},
		pieces: map[string]bool{},
		files:  map[string]bool{},
	}
}

// Add takes a value with its parts: the scalars in it if it is YAML or JSON, and else its lines.
func (s *Set) Add(value string) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.values[value] = true
}

// Exempt keeps a name visible even if a value has it, because findings could not say where anything is without it.
func (s *Set) Exempt(name string) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.public[name] = true
}

// settle turns the values into forms. That waits for the end, when all exempt names are known.
func (s *Set) settle() {
	for value := range s.values {
		s.addForms(value)
	}
	clear(s.values)
}

func (s *Set) addForms(value string) {
	s.addForm(base64.StdEncoding.EncodeToString([]byte(value)))
	for _, part := range partsOf(value) {
		if s.public[part] {
			continue
		}
		quoted := strconv.Quote(part)
		s.addForm(part)
		s.addForm(quoted[1 : len(quoted)-1])
		s.addForm(strings.Join(strings.Fields(part), " "))
		if len(part) >= minLength {
			s.addForm(base64.StdEncoding.EncodeToString([]byte(part)))
		}
	}
}

// AddFile keeps the lines of a file out of excerpts. The name is the one that findings have for it.
func (s *Set) AddFile(name string) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.files[name] = true
}

func (s *Set) addForm(form string) {
	form = lower(form)
	if len(form) < minLength || s.known[form] {
		return
	}
	s.known[form] = true
	s.forms[form[:minLength]] = append(s.forms[form[:minLength]], form)
	// An excerpt is short, and nearly always from near the start of a line.
	const reach = 1 << 10
	for start := 0; start+pieceLength <= min(len(form), reach); start++ {
		s.pieces[form[start:start+pieceLength]] = true
	}
}

// lower changes only ASCII, so that offsets in its result hold for its input.
func lower(text string) string {
	lowered := []byte(text)
	for i, b := range lowered {
		if 'A' <= b && b <= 'Z' {
			lowered[i] = b + 'a' - 'A'
		}
	}
	return string(lowered)
}

func partsOf(value string) (parts []string) {
	trimmed := strings.TrimSpace(value)
	parts = append(parts, trimmed)
	if decoded, err := (&manifest.File{Text: value}).Part(0, len(value)).Decode(); err == nil {
		switch decoded.Value.(type) {
		case map[string]any, []any, int64, float64:
			return append(parts, scalarsOf(decoded.Value)...)
		}
	}
	for line := range strings.Lines(trimmed) {
		line = strings.TrimSpace(line)
		// As in an .env file.
		_, assigned, _ := strings.Cut(line, "=")
		parts = append(parts, line, strings.Trim(assigned, `"' `))
	}
	return parts
}

func scalarsOf(value any) (scalars []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			scalars = append(scalars, scalarsOf(item)...)
		}
	case []any:
		for _, item := range value {
			scalars = append(scalars, scalarsOf(item)...)
		}
	case string:
		scalars = append(strings.Split(strings.TrimSpace(value), "\n"), value)
	case int64:
		// Helm reads every number as a float, and prints a large one with an exponent.
		scalars = []string{fmt.Sprint(value), fmt.Sprint(float64(value))}
	case float64:
		scalars = []string{fmt.Sprint(value)}
	}
	return scalars
}
