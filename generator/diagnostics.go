package generator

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

type diagnostic struct {
	at      position
	message string
}

type diagnostics []diagnostic

// add keeps the first message for a place: a marker on a shared type is wrong once, not once a kind.
func (d *diagnostics) add(at position, message string) {
	repeats := func(known diagnostic) bool { return known.at == at && (at.IsValid() || known.message == message) }
	if !slices.ContainsFunc(*d, repeats) {
		*d = append(*d, diagnostic{at, message})
	}
}

func (d *diagnostics) addError(err error) {
	if err != nil {
		d.add(position{}, err.Error())
	}
}

func (d diagnostics) lines() (lines []string) {
	slices.SortStableFunc(d, func(a, b diagnostic) int {
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), cmp.Compare(a.at.Line, b.at.Line))
	})
	for _, each := range d {
		if each.at.IsValid() {
			each.message = fmt.Sprintf("%s: %s", relative(each.at), each.message)
		}
		lines = append(lines, each.message)
	}
	return lines
}

func (d diagnostics) err() error {
	if len(d) == 0 {
		return nil
	}
	return errors.New(strings.Join(d.lines(), "\n"))
}

func relative(at position) position {
	if folder, err := os.Getwd(); err == nil {
		at.Filename = strings.TrimPrefix(at.Filename, folder+string(filepath.Separator))
	}
	return at
}
