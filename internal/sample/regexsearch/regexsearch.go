// Package regexsearch finds the shortest string that matches some patterns and not another, or
// proves that there is none, by running the patterns' automata side by side.
package regexsearch

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Query describes the strings to look for. Patterns match anywhere unless anchored, as in a schema.
type Query struct {
	Match []string
	// Avoid, if not empty, must not match.
	Avoid string
	// Lengths count characters. A negative MaxLength is no limit.
	MinLength, MaxLength int
}

// Verdict is how a search ended.
type Verdict int

// The verdicts.
const (
	Found Verdict = iota
	// None means that no such string exists.
	None
	// Unknown means that a pattern does not parse, or the search was too large.
	Unknown
)

const maxStates = 50_000

// state is where the automata stand after some text.
type state struct {
	threads  [][]uint32
	last     rune
	length   int
	previous *state
}

// matched stands for the threads of an automaton that has matched, which no further text can undo.
var matched = []uint32{0}

// Find searches breadth first, so the result is as short as any.
func Find(query Query) (string, Verdict) {
	if query.MaxLength >= 0 && query.MinLength > query.MaxLength {
		return "", None
	}
	patterns := slices.Clone(query.Match)
	if query.Avoid != "" {
		patterns = append(patterns, query.Avoid)
	}
	var programs []*syntax.Prog
	for _, pattern := range patterns {
		parsed, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			return "", Unknown
		}
		program, err := syntax.Compile(parsed.Simplify())
		if err != nil {
			return "", Unknown
		}
		programs = append(programs, program)
	}
	letters := alphabet(programs)
	seen := map[string]bool{}
	for queue := []*state{{threads: make([][]uint32, len(programs)), last: -1}}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		if current.length >= query.MinLength && current.satisfies(programs, len(query.Match)) {
			return current.text(), Found
		}
		if current.length == query.MaxLength {
			continue
		}
		for _, letter := range letters {
			next := &state{last: letter, length: current.length + 1, previous: current}
			for i, program := range programs {
				next.threads = append(next.threads, step(program, current.threads[i], current.last, letter))
			}
			if key := next.key(query.MinLength); !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
		if len(seen) > maxStates {
			return "", Unknown
		}
	}
	return "", None
}

func (s *state) key(minLength int) string {
	key := binary.AppendUvarint(nil, uint64(min(s.length, minLength)))
	key = append(key, byte(syntax.EmptyOpContext(s.last, 'a')))
	for _, threads := range s.threads {
		key = binary.AppendUvarint(key, uint64(len(threads)))
		for _, thread := range threads {
			key = binary.AppendUvarint(key, uint64(thread))
		}
	}
	return string(key)
}

func (s *state) satisfies(programs []*syntax.Prog, wanted int) bool {
	for i, program := range programs {
		if slices.Equal(step(program, s.threads[i], s.last, -1), matched) != (i < wanted) {
			return false
		}
	}
	return true
}

func (s *state) text() string {
	text := make([]rune, s.length)
	for ; s.length > 0; s = s.previous {
		text[s.length-1] = s.last
	}
	return string(text)
}

// step feeds one character to an automaton; -1 is the start or end of the text.
func step(program *syntax.Prog, threads []uint32, last, letter rune) (next []uint32) {
	if slices.Equal(threads, matched) {
		return matched
	}
	context := syntax.EmptyOpContext(last, letter)
	visited := make([]bool, len(program.Inst))
	for pending := append(slices.Clone(threads), uint32(program.Start)); len(pending) > 0; pending = pending[1:] {
		if visited[pending[0]] {
			continue
		}
		visited[pending[0]] = true
		switch instruction := &program.Inst[pending[0]]; instruction.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^context == 0 {
				pending = append(pending, instruction.Out)
			}
		case syntax.InstFail:
		default:
			// Instruction 0 always fails, so dropping it leaves that number free for "matched".
			if letter >= 0 && instruction.Out != 0 && instruction.MatchRune(letter) {
				next = append(next, instruction.Out)
			}
		}
	}
	slices.Sort(next)
	return slices.Compact(next)
}

// alphabet returns one character for each set that the patterns cannot tell apart, readable ones first.
func alphabet(programs []*syntax.Prog) (letters []rune) {
	candidates := []rune("abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@!?#$%&()*+,;<=>[]^{|}~'\"\\` é\t\n")
	var tests []*syntax.Inst
	for _, program := range programs {
		for i := range program.Inst {
			if instruction := &program.Inst[i]; len(instruction.Rune) > 0 {
				tests = append(tests, instruction)
				for _, edge := range instruction.Rune {
					candidates = append(candidates, edge, max(edge-1, 0), edge+1, unicode.SimpleFold(edge))
				}
			}
		}
	}
	tried := map[rune]bool{}
	kinds := map[string]bool{}
	for _, candidate := range candidates {
		if tried[candidate] || !utf8.ValidRune(candidate) {
			continue
		}
		tried[candidate] = true
		kind := []byte{byte(syntax.EmptyOpContext(candidate, 'a'))}
		for i, test := range tests {
			if test.MatchRune(candidate) {
				kind = binary.AppendUvarint(kind, uint64(i))
			}
		}
		if !kinds[string(kind)] {
			kinds[string(kind)] = true
			letters = append(letters, candidate)
		}
	}
	return letters
}
