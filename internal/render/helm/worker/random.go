package worker

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"text/template"
	"time"

	"github.com/google/uuid"
)

// repeatableFunctions replaces the template functions that read the clock or draw at random. As in a real cluster,
// they give other values in each revision; but they give the same ones in each run, so that reports do too.
func repeatableFunctions(revision int) template.FuncMap {
	source := rand.NewChaCha8([32]byte{byte(revision), byte(revision >> 8)})
	random := rand.New(source)
	textOf := func(alphabet string) func(int) string {
		return func(count int) string {
			text := make([]byte, max(count, 0))
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(text)
		}
	}
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return template.FuncMap{
		"randAlpha":   textOf(letters),
		"randNumeric": textOf(digits[1:]), // An unquoted number with a leading 0 would be octal only by chance.
		// These two may give any letter, but all digits or a YAML indicator only by chance, which is no finding.
		"randAlphaNum": textOf(letters),
		"randAscii":    textOf(letters),
		"randInt":      func(low, high int) int { return low + random.IntN(high-low) },
		"randBytes": func(count int) (string, error) {
			data := make([]byte, count)
			_, err := source.Read(data)
			return base64.StdEncoding.EncodeToString(data), err
		},
		"uuidv4": func() (string, error) {
			id, err := uuid.NewRandomFromReader(source)
			return fmt.Sprint(id), err
		},
		"shuffle": func(text string) string {
			runes := []rune(text)
			random.Shuffle(len(runes), func(i, j int) { runes[i], runes[j] = runes[j], runes[i] })
			return string(runes)
		},
		// Each part of the time changes, whichever a template formats.
		"now": func() time.Time {
			return time.Date(2026+revision, time.Month(revision), revision, revision, revision, revision, 0, time.UTC)
		},
	}
}
