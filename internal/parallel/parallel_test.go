package parallel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/parallel"
)

func TestMapKeepsTheOrderAndNests(t *testing.T) {
	table := parallel.Map([]int{1, 2, 3, 4}, func(row int) []int {
		return parallel.Map([]int{1, 10, 100}, func(column int) int { return row * column })
	})
	assert.Equal(t, [][]int{{1, 10, 100}, {2, 20, 200}, {3, 30, 300}, {4, 40, 400}}, table)
}

func TestGuardNamesTheInputThatPanics(t *testing.T) {
	assert.NoError(t, parallel.Guard("a.yaml", func() {}))
	assert.EqualError(t, parallel.Guard("a.yaml", func() { panic("boom") }), "cannot check a.yaml: internal error: boom")
}
