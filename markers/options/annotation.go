package options

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cozystack/crdgate/internal/suggest"
)

const (
	// FieldsKey is the annotation that lists every dropdown as path:source.
	FieldsKey = "options.cozystack.io/fields"
	// SourceKeyPrefix starts the annotation of one dropdown; a dotted path relative to spec follows it.
	SourceKeyPrefix = "options.cozystack.io/source."
	// SchemaKey is the key that [Graft] adds to a schema. No API server accepts it in a CRD.
	SchemaKey = "x-cozystack-options"
)

// Field is one dropdown.
type Field struct {
	Path Path
	// Source names the Option object that holds the choices.
	Source string
}

// Format is a way to write fields as annotations.
type Format string

const (
	// FormatFields writes the one annotation [FieldsKey]. It is the default.
	FormatFields Format = "fields"
	// FormatSource writes one annotation a field. It holds only paths through properties of spec.
	FormatSource Format = "source"
	// FormatBoth writes both.
	FormatBoth Format = "both"
)

// ParseFormat reads a format's name. The empty string means [FormatFields].
func ParseFormat(name string) (Format, error) {
	format := cmp.Or(Format(name), FormatFields)
	if format != FormatFields && format != FormatSource && format != FormatBoth {
		return "", fmt.Errorf("unknown format %q: use fields, source or both", name)
	}
	return format, nil
}

// IsKey reports whether an annotation key belongs to either format.
func IsKey(key string) bool {
	return key == FieldsKey || strings.HasPrefix(key, SourceKeyPrefix)
}

// CheckSource refuses a source that is not a DNS subdomain name or, if any are known, not among them.
func CheckSource(source string, known ...string) error {
	switch {
	case source == "":
		return errors.New("the source is empty")
	case len(validation.IsDNS1123Subdomain(source)) > 0:
		return fmt.Errorf("source %q is not a DNS subdomain name: use lower-case letters, digits, dashes and dots", source)
	case len(known) > 0 && !slices.Contains(known, source):
		return fmt.Errorf("source %q is not known; %s", source, suggest.Choices(source, "known sources", known))
	}
	return nil
}

// Annotations writes fields in a format. No fields give no annotations.
func Annotations(fields []Field, format Format) (map[string]string, error) {
	format, err := ParseFormat(string(format))
	if err != nil {
		return nil, err
	}
	annotations := map[string]string{}
	var entries []string
	fields = sortedByPath(fields)
	for i, field := range fields {
		if parsed, err := ParsePath(field.Path.String()); err != nil || !slices.Equal(parsed, field.Path) {
			return nil, fmt.Errorf("path %q cannot be written: it has an empty or malformed step", field.Path)
		}
		if i > 0 && slices.Equal(field.Path, fields[i-1].Path) {
			return nil, fmt.Errorf("%s is listed twice", field.Path)
		}
		if err := CheckSource(field.Source); err != nil {
			return nil, fmt.Errorf("%s: %w", field.Path, err)
		}
		entries = append(entries, field.Path.String()+":"+field.Source)
		if format != FormatFields {
			key, err := sourceKey(field.Path)
			if err != nil {
				const format = "the source format cannot hold %s: %w, so today's Cozystack console cannot show this dropdown; " +
					"remove it, unless your UI reads the fields format"
				return nil, fmt.Errorf(format, field.Path, err)
			}
			annotations[key] = field.Source
		}
	}
	if format != FormatSource && len(entries) > 0 {
		annotations[FieldsKey] = strings.Join(entries, ",")
	}
	return annotations, nil
}

func sortedByPath(fields []Field) []Field {
	return slices.SortedFunc(slices.Values(fields), func(a, b Field) int { return cmp.Compare(a.Path.String(), b.Path.String()) })
}

func sourceKey(path Path) (string, error) {
	if len(path) < 2 || path[0] != (Step{Name: "spec"}) {
		return "", errors.New("it is not beneath spec")
	}
	var names []string
	for _, step := range path[1:] {
		if step.Kind != Property {
			return "", errors.New("it goes through a list or map")
		}
		if strings.Contains(step.Name, ".") {
			return "", fmt.Errorf("property %q has a dot in its name", step.Name)
		}
		names = append(names, step.Name)
	}
	key := SourceKeyPrefix + strings.Join(names, ".")
	if problems := validation.IsQualifiedName(key); len(problems) > 0 {
		return "", fmt.Errorf("%q is no valid annotation key (%s)", key, problems[0])
	}
	return key, nil
}

// Parse reads the fields that annotations declare, in either format or both, sorted by path.
// With an error, it still returns the entries that are well formed.
func Parse(annotations map[string]string) ([]Field, error) {
	byPath := map[string]Field{}
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		listed := map[string]bool{}
		fields, errs := parseAnnotation(key, annotations[key])
		for _, field := range fields {
			path := field.Path.String()
			switch first, seen := byPath[path]; {
			case listed[path]:
				errs = append(errs, fmt.Errorf("%s is listed twice", path))
			case seen && first.Source != field.Source:
				errs = append(errs, fmt.Errorf("%s has source %q here, but %q in %s", path, field.Source, first.Source, FieldsKey))
			default:
				byPath[path] = field
				listed[path] = true
			}
		}
		for _, err := range errs {
			problems = append(problems, &AnnotationError{Key: key, Err: err})
		}
	}
	return sortedByPath(slices.Collect(maps.Values(byPath))), errors.Join(problems...)
}

// AnnotationError is a mistake in one annotation. [Parse] joins them with [errors.Join].
type AnnotationError struct {
	Key string
	Err error
}

func (e *AnnotationError) Error() string { return e.Key + ": " + e.Err.Error() }

func (e *AnnotationError) Unwrap() error { return e.Err }

func parseAnnotation(key, value string) (fields []Field, errs []error) {
	add := func(path Path, source string, err error) {
		err = cmp.Or(err, CheckSource(source))
		if err != nil {
			errs = append(errs, err)
		} else {
			fields = append(fields, Field{Path: path, Source: source})
		}
	}
	if dotted, isSourceKey := strings.CutPrefix(key, SourceKeyPrefix); isSourceKey {
		path := Path{{Name: "spec"}}
		for name := range strings.SplitSeq(dotted, ".") {
			if name == "" {
				return nil, []error{errors.New("the key has an empty property name")}
			}
			path = append(path, Step{Name: name})
		}
		add(path, value, nil)
	}
	if key != FieldsKey {
		return fields, errs
	}
	if strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`) {
		return nil, []error{errors.New("the quotes are part of the value; in a marker, quote the whole key=value")}
	}
	for _, entry := range splitUnescaped(value, ',') {
		parts := splitUnescaped(entry, ':')
		if len(parts) != 2 {
			errs = append(errs, fmt.Errorf("entry %q is not path:source", entry))
			continue
		}
		path, err := ParsePath(parts[0])
		add(path, parts[1], err)
	}
	return fields, errs
}
