package secret

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/cozystack/crdgate/internal/finding"
)

// Set is the last search of a report, for what marks cannot cover: text that is about no one object, and any route that
// nobody has thought of. It is safe for concurrent use, and a nil Set takes nothing.
type Set struct {
	mutex sync.Mutex
	// values are those that left a Secret, and parts those that went into an address or a path.
	values, parts map[string]bool
	// names says of each name whether it is secret. One that is also written in the open is not.
	names map[string]bool
}

// NewSet returns an empty one.
func NewSet() *Set {
	return &Set{values: map[string]bool{}, parts: map[string]bool{}, names: map[string]bool{}}
}

// AddValues takes values that have left their Secret. It passes over those that public text may well share.
func (s *Set) AddValues(values ...string) {
	s.locked(func() {
		for _, value := range values {
			if isDistinctive(value, distinctLength) {
				s.add(value)
			}
		}
	})
}

// AddPassword takes a value that is known to be one. It passes over a short one, which is often also the product's name.
func (s *Set) AddPassword(password string) {
	const phraseLength = 16
	if len(password) >= phraseLength {
		s.locked(func() { s.add(password) })
	}
}

func (s *Set) add(value string) {
	s.values[value] = true
	s.values[base64.StdEncoding.EncodeToString([]byte(value))] = true
}

// nameForm matches a name of an object or a version, in whole.
var nameForm = regexp.MustCompile(`\w(?:[\w.-]*\w)?`)

// AddName takes something by which reports speak of a unit, an object or a chart, and those parts of it that are secret.
func (s *Set) AddName(name string, parts ...string) {
	s.AddValues(parts...)
	s.locked(func() {
		if nameForm.FindString(name) != name {
			for _, part := range parts {
				s.parts[part] = true
			}
		} else if _, isKnown := s.names[name]; !isKnown {
			s.names[name] = true
		}
	})
}

// AddPublic takes a name that is written in the open, and so stays whole even if a Secret has it too.
func (s *Set) AddPublic(name string) {
	s.locked(func() { s.names[name] = false })
}

func (s *Set) locked(work func()) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

// search is the set at one moment.
type search struct {
	values, parts Texts
	names         map[string]bool
}

func (s *Set) search() (found search) {
	s.locked(func() {
		isPublic := func(text string) bool {
			isSecret, isName := s.names[text]
			return isName && !isSecret
		}
		values := slices.DeleteFunc(slices.Collect(maps.Keys(s.values)), isPublic)
		parts := slices.DeleteFunc(slices.Collect(maps.Keys(s.parts)), isPublic)
		found = search{values: textsOf(values, true), parts: TextsOf(parts...), names: maps.Clone(s.names)}
		maps.DeleteFunc(found.names, func(_ string, isSecret bool) bool { return !isSecret })
	})
	return found
}

func (s search) hideValues(text string) string {
	return s.values.Hide(hideLogins(text))
}

// Hide masks values and names.
func (s search) Hide(text string) string {
	if len(s.names) > 0 {
		text = nameForm.ReplaceAllStringFunc(text, func(name string) string {
			if s.names[name] {
				return Mask
			}
			return name
		})
	}
	return s.parts.Hide(s.hideValues(text))
}

// Hide masks a text that is printed outside a report.
func (s *Set) Hide(text string) string {
	return s.search().Hide(text)
}

// ForNames returns Hide as the set is now, which is faster for many texts.
func (s *Set) ForNames() func(text string) string {
	return s.search().Hide
}

// ForObjects is ForNames for the texts of objects. It passes over the parts of addresses, which are marked where they are
// secret, and often as short as "org".
func (s *Set) ForObjects() func(text string) string {
	found := s.search()
	found.parts = Texts{}
	return found.Hide
}

// HideIn masks all that a report prints of a result. Call it once nothing adds to the set any more.
func (s *Set) HideIn(result *finding.Result) {
	all := s.search()
	for i := range result.Findings {
		f := &result.Findings[i]
		hide := all.Hide
		if f.SelfContained {
			hide = all.hideValues
		}
		for _, text := range []*string{&f.Message, &f.Hint, &f.Object, &f.Path, &f.Example, &f.ExampleUpdate} {
			*text = hide(*text)
		}
		f.ShownUnit = all.Hide(f.Unit)
		if line := f.Excerpt.Before + f.Excerpt.Marked + f.Excerpt.After; all.hideValues(line) != line {
			f.Excerpt = finding.Excerpt{}
		}
	}
	for i, note := range result.Notes {
		result.Notes[i].Message = all.Hide(note.Message)
	}
	for i, skip := range result.Skipped {
		result.Skipped[i].Reason = all.Hide(skip.Reason)
	}
	for i, failure := range result.Failures {
		result.Failures[i] = all.Hide(failure)
	}
	hideInGraph(result.Graph, all)
}

// hideInGraph numbers the names that it masks, so that they stay apart.
func hideInGraph(graph []finding.Node, secrets search) {
	numbers := map[string]int{}
	shown := func(name string) string {
		hidden := secrets.Hide(name)
		if hidden == name {
			return name
		}
		if numbers[name] == 0 {
			numbers[name] = len(numbers) + 1
		}
		return fmt.Sprintf("%s %d", hidden, numbers[name])
	}
	allShown := func(names []string) (shownNames []string) {
		for _, name := range names {
			shownNames = append(shownNames, shown(name))
		}
		return shownNames
	}
	for i, node := range graph {
		graph[i] = finding.Node{
			Name: shown(node.Name), Parent: shown(node.Parent), Waits: allShown(node.Waits), Missing: allShown(node.Missing),
		}
	}
}
