package deploy

import (
	"crypto/sha256"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/source"
)

// Memo keeps what the units of one tree have done, so that another tree repeats only the work whose inputs differ.
// What is recalled has its places in the first tree. It is safe for concurrent use.
type Memo struct {
	mutex   sync.Mutex
	entries map[Inputs][]memoEntry
	// counterpart is nil until the memo is turned to another tree.
	counterpart Counterpart
}

// Counterpart returns the other tree's path for one of the first, and whether the two have the same content.
type Counterpart func(path string) (other string, isSame bool)

// NewMemo returns one that keeps all work that is done with it.
func NewMemo() *Memo {
	return &Memo{entries: map[Inputs][]memoEntry{}}
}

// For returns a memo from which another tree recalls that work. With no memo, there is none.
func (m *Memo) For(counterpart Counterpart) *Memo {
	if m == nil {
		return nil
	}
	return &Memo{entries: m.entries, counterpart: counterpart}
}

// Again returns a memo from which the first tree recalls it, in another cluster.
func (m *Memo) Again() *Memo {
	return m.For(func(path string) (string, bool) { return path, true })
}

// Inputs is a digest of all that some work depends on, besides what it reads through its Env.
type Inputs [sha256.Size]byte

// InputsOf takes settings as text, and the objects that declare the work.
func InputsOf(settings []string, objects ...*manifest.Object) (inputs Inputs) {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode(settings) // All that is encoded here is text, or was decoded from JSON or YAML.
	for _, object := range objects {
		_ = encoder.Encode(object.Value)
		_ = encoder.Encode(object.Marks)
		if object.Document != nil {
			_ = encoder.Encode(object.FileName())
		}
	}
	hash.Sum(inputs[:0])
	return inputs
}

// Recallable is the result of some work. Callers go on to change it, so a memo keeps and hands out clones.
type Recallable[T any] interface {
	Clone() T
}

// Recall returns the result of some work, which changes nothing but the cluster. If the environment's memo has it for the
// same inputs, files and cluster, those changes are only replayed.
func Recall[T Recallable[T]](env Env, inputs Inputs, work func(Env) T) T {
	m := env.Memo
	if m == nil {
		return work(env)
	}
	if m.counterpart == nil {
		return keep(env, inputs, work)
	}
	for _, entry := range m.entries[inputs] {
		if own, isOfType := entry.(*kept[T]); isOfType && entry.replay(env) {
			return own.result.Clone()
		}
	}
	return work(env)
}

type memoEntry interface {
	// replay does nothing, and returns false, if the work would go otherwise in an environment.
	replay(Env) bool
}

type kept[T any] struct {
	result  T
	profile profile.Profile
	files   []string
	sight   cluster.Sight
	changes []cluster.Change
}

func keep[T Recallable[T]](env Env, inputs Inputs, work func(Env) T) T {
	before, earlier := env.Cluster.Fork(), len(env.Cluster.Changes())
	own := env
	own.Files = &source.Reader{}
	stopWatching := env.Cluster.Watch()
	result := work(own)
	entry := &kept[T]{
		result:  result.Clone(),
		profile: env.Profile,
		files:   own.Files.Paths(),
		sight:   before.SightOf(stopWatching()),
		changes: slices.Clone(env.Cluster.Changes()[earlier:]),
	}
	for _, path := range entry.files {
		env.Files.Open(path)
	}
	env.Memo.mutex.Lock()
	defer env.Memo.mutex.Unlock()
	env.Memo.entries[inputs] = append(env.Memo.entries[inputs], entry)
	return result
}

func (k *kept[T]) replay(env Env) bool {
	if !reflect.DeepEqual(k.profile, env.Profile) || !env.Cluster.Shows(k.sight) {
		return false
	}
	paths := make([]string, len(k.files))
	for i, path := range k.files {
		var isSame bool
		if paths[i], isSame = env.Memo.counterpart(path); !isSame {
			return false
		}
	}
	for _, path := range paths {
		env.Files.Open(path)
	}
	env.Cluster.Replay(k.changes)
	return true
}
