package dropdowns

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// position is a place in a Go file, or the zero value.
type position = token.Position

// Diagnostic is a message, with its place if it has one.
type Diagnostic struct {
	At      token.Position
	Message string
}

// Diagnostics are the errors, or the warnings, of a run.
type Diagnostics []Diagnostic

// Add keeps the first message for a place: a marker on a shared type is wrong once, not once a kind.
func (d *Diagnostics) Add(at token.Position, message string) {
	repeats := func(known Diagnostic) bool { return known.At == at && (at.IsValid() || known.Message == message) }
	if !slices.ContainsFunc(*d, repeats) {
		*d = append(*d, Diagnostic{at, message})
	}
}

// AddError adds an error, if there is one, without a place.
func (d *Diagnostics) AddError(err error) {
	if err != nil {
		d.Add(position{}, err.Error())
	}
}

// Lines returns the messages in the order of their places, each after its own.
func (d Diagnostics) Lines() (lines []string) {
	slices.SortStableFunc(d, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.At.Filename, b.At.Filename), cmp.Compare(a.At.Line, b.At.Line))
	})
	for _, each := range d {
		if each.At.IsValid() {
			each.Message = fmt.Sprintf("%s: %s", Relative(each.At), each.Message)
		}
		lines = append(lines, each.Message)
	}
	return lines
}

// Err returns all the messages as one error, or nil.
func (d Diagnostics) Err() error {
	if len(d) == 0 {
		return nil
	}
	return errors.New(strings.Join(d.Lines(), "\n"))
}

// Relative names a position's file from the working folder, if it is beneath that.
func Relative(at token.Position) token.Position {
	if folder, err := os.Getwd(); err == nil {
		at.Filename = strings.TrimPrefix(at.Filename, folder+string(filepath.Separator))
	}
	return at
}
