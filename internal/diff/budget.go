package diff

const (
	// An example with more values than this is large: it takes long to validate, and little is gained by varying it.
	smallExampleValues = 200
	maxLargeValues     = 4000
)

// budget bounds the work that one search spends on large examples.
type budget struct {
	spent int
}

func (b *budget) spend(e example) {
	if size := countValues(e.created); size > smallExampleValues {
		b.spent += size
	}
}

func (b *budget) exhausted() bool {
	return b.spent > maxLargeValues
}

func countValues(value any) int {
	count := 1
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			count += countValues(child)
		}
	case []any:
		for _, item := range value {
			count += countValues(item)
		}
	}
	return count
}
