package worker

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"

	"github.com/google/uuid"
)

// Chance is what decides the results of the template functions that draw at random or read the clock.
type Chance struct {
	// Seed differs between releases, and Today is the start of the current day.
	Seed  string
	Today time.Time
}

// repeatableFunctions replaces those functions. As in a real cluster, they give other values in each release and each
// revision; but they give the same ones in each run, so that reports do too.
func repeatableFunctions(chance Chance, revision int) template.FuncMap {
	source := rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, chance.Seed, " ", revision)))
	random := rand.New(source)
	// textOf draws from each of some classes in turn, so that even a short text has what real ones often do.
	textOf := func(classes ...string) func(int) string {
		return func(count int) string {
			text := make([]byte, max(count, 0))
			for i := range text {
				class := classes[i%len(classes)]
				text[i] = class[random.IntN(len(class))]
			}
			return string(text)
		}
	}
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	hashOf := func(string) string { return "$2a$10$" + textOf(lower, upper, digits, "./")(53) }
	randomBytes := func(count int) (string, error) {
		data := make([]byte, count)
		_, err := source.Read(data)
		return base64.StdEncoding.EncodeToString(data), err
	}
	now := chance.Today.UTC().Add(time.Duration(revision-1) * (25*time.Hour + time.Minute + time.Second))
	functions := template.FuncMap{
		// None starts with a digit or a sign, and no number with 0. YAML would read that otherwise only now and then.
		"randAlpha":    textOf(lower, upper),
		"randAlphaNum": textOf(lower, upper, digits),
		"randNumeric":  textOf(digits[1:], digits),
		"randAscii":    textOf(lower, upper, `"`, digits, `'`, lower, `\`, "!$%&()*+,-./;<=>?@[]^_`{|}~", ":", " ", "#"),
		"randInt":      func(low, high int) int { return low + random.IntN(high-low) },
		"randBytes":    randomBytes,
		"uuidv4": func() (string, error) {
			id, err := uuid.NewRandomFromReader(source)
			return fmt.Sprint(id), err
		},
		"shuffle": func(text string) string {
			runes := []rune(text)
			random.Shuffle(len(runes), func(i, j int) { runes[i], runes[j] = runes[j], runes[i] })
			return string(runes)
		},
		"bcrypt":   hashOf,
		"htpasswd": func(user, password string) string { return user + ":" + hashOf(password) },
		// The day and each part of the time change with the revision, whichever a template formats.
		"now":    func() time.Time { return now },
		"keys":   sortedKeys,
		"values": sortedValues,
	}
	maps.Copy(functions, (&authority{random: source, now: now}).functions())
	return functions
}

// sortedKeys and sortedValues take one of the orders that Go's maps may have.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
