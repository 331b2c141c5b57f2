package kustomize

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// run has the worker build the surveyed folder.
func (s *survey) run(ctx context.Context, substitution *worker.Substitution) ([]worker.Built, error) {
	request := worker.Request{Folder: s.folder, Substitution: substitution}
	result, err := worker.Build.Run(ctx, s.keyOf(request), request, s.files.answers()...)
	switch {
	case result.Address != "":
		s.addRemote(result.Address)
		return nil, errNeedsNetwork
	case err == nil && result.Error != "":
		return nil, errors.New(result.Error)
	}
	return result.Objects, err
}

// errNeedsNetwork is for a URL in a place that the survey does not read, such as the configuration of a plugin.
var errNeedsNetwork = errors.New("the build needs the network")

// stopped returns the output for an error of run that is none of kustomize's own, or nil.
func (s *survey) stopped(ctx context.Context, err error) *Output {
	switch limit, isLimit := errors.AsType[*sandbox.LimitError](err); {
	case ctx.Err() != nil:
		return &Output{Failed: true, Err: context.Cause(ctx)}
	case isLimit:
		return new(failure(s.reportLimit(limit)))
	case errors.Is(err, errNeedsNetwork):
		return &Output{Failed: true}
	}
	return nil
}

// keyOf is the same for the builds that read the same files with the same settings.
func (s *survey) keyOf(request worker.Request) string {
	var root string
	if s.files.source != nil {
		root = s.files.source.PlaceOf(s.folder).Path
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{root, request, s.files.overlay}) // They are all text.
	return hex.EncodeToString(hash.Sum(nil))
}

func (s *survey) reportLimit(stopped *sandbox.LimitError) finding.Finding {
	hint := "look for an anchor that holds its own alias, patches or replacements that copy without end, or a huge variable"
	for _, file := range s.resources {
		if len(file.unreadable) > 0 {
			hint = "correct " + file.unreadable[0].Error()
		}
	}
	found := s.atPath("the build was stopped: "+stopped.Error(), hint)
	found.Rule = rules.RenderLimit.Name
	return found.Because(string(stopped.Limit))
}

// AddCommonMetadata gives an object the labels and annotations of a commonMetadata.
func AddCommonMetadata(object *manifest.Object, common manifest.Spot) {
	object.Value = withCommonMetadata(object.Value, common)
	object.Marks = append(object.Marks, commonMarks(common)...)
}

// withCommonMetadata returns an object's value with the labels and annotations of a commonMetadata, which win over its own.
func withCommonMetadata(value map[string]any, common manifest.Spot) map[string]any {
	value = maps.Clone(value)
	for _, key := range []string{"labels", "annotations"} {
		added, _ := common.Key(key).Value().(map[string]any)
		metadata, hasMetadata := value["metadata"].(map[string]any)
		if len(added) == 0 || !hasMetadata {
			continue
		}
		own, _ := metadata[key].(map[string]any)
		all := map[string]any{}
		maps.Copy(all, own)
		maps.Copy(all, added)
		metadata = maps.Clone(metadata)
		metadata[key] = all
		value["metadata"] = metadata
	}
	return value
}
