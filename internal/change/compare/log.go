// Package compare works out the changes of a transition, from what the cluster stores before and after it.
package compare

import (
	"slices"
	"sync"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
)

// Log collects the changes of a run. It is safe for concurrent use.
type Log struct {
	mutex sync.Mutex
	plan  change.Plan
	// ofFiles are the changes of plain files. They count only for the files that no unit has deployed.
	ofFiles  []change.Change
	deployed map[string]bool
	// secrets has the values of all the Secrets that were seen, and hashes the ends of the names of generated ones.
	secrets *secret.Set
	hashes  []string
}

// NewLog returns an empty one.
func NewLog() *Log {
	return &Log{deployed: map[string]bool{}, secrets: secret.NewSet()}
}

// Add takes the transitions of one scenario. redraw returns the same with other random values, and is called only if
// there may be some among the changes.
func (l *Log) Add(transitions []*deploy.Transition, redraw func() []*deploy.Transition) {
	redrawn := sync.OnceValue(redraw)
	for i, t := range transitions {
		own := newComparison(t, func() *cluster.Cluster {
			if i >= len(redrawn()) {
				return t.After
			}
			return redrawn()[i].After
		}).plan()
		l.mutex.Lock()
		l.plan.Changes = append(l.plan.Changes, own.Changes...)
		l.plan.AlwaysRestart = append(l.plan.AlwaysRestart, own.AlwaysRestart...)
		l.noteUnseen(t.Unseen)
		for _, object := range objectsOf(t) {
			l.deployed[fileOf(object)] = true
			l.noteSecrets(object.Written)
		}
		l.mutex.Unlock()
	}
}

// AddFiles takes the transitions of plain files.
func (l *Log) AddFiles(transitions []*deploy.Transition) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, t := range transitions {
		l.ofFiles = append(l.ofFiles, newComparison(t, nil).plan().Changes...)
		l.noteUnseen(t.Unseen)
		for _, object := range objectsOf(t) {
			l.noteSecrets(object.Written)
		}
	}
}

func (l *Log) noteSecrets(object *manifest.Object) {
	object.AddSecretsTo(l.secrets)
	if hash := object.SecretHash(); hash != "" {
		l.hashes = append(l.hashes, hash)
	}
}

// AddUnseen says that something may change in ways that are not known.
func (l *Log) AddUnseen(what, reason string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.noteUnseen(map[string]string{what: reason})
}

func (l *Log) noteUnseen(reasons map[string]string) {
	for what, reason := range reasons {
		l.plan.Unseen = append(l.plan.Unseen, what+": "+reason)
	}
}

// Plan returns all that has been added. Call it once.
func (l *Log) Plan() *change.Plan {
	for _, each := range l.ofFiles {
		if !l.deployed[each.File] {
			l.plan.Changes = append(l.plan.Changes, each)
		}
	}
	l.plan.Sort()
	hashes := secret.TextsOf(l.hashes...)
	hideValues := l.secrets.ForObjects()
	hide := func(text string) string { return hashes.Hide(hideValues(text)) }
	l.plan.Hide(hide, hide)
	return &l.plan
}

func objectsOf(t *deploy.Transition) (objects []*cluster.Object) {
	for id := range t.Units {
		objects = append(objects, t.Before.Get(id), t.After.Get(id))
	}
	return slices.Compact(slices.DeleteFunc(objects, func(object *cluster.Object) bool { return object == nil }))
}

func fileOf(object *cluster.Object) string {
	if object.Written.Document == nil {
		return ""
	}
	return object.Written.FileName()
}
