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

// run has the worker build the surveyed folder. If that gives no objects, it returns the output that says why.
func (s *survey) run(ctx context.Context, substitution *worker.Substitution) ([]worker.Built, *Output) {
	request := worker.Request{Folder: s.folder, Substitution: substitution}
	result, err := worker.Build.Run(ctx, s.keyOf(request), request, s.files.answers()...)
	if err == nil && result.Error != "" {
		err = errors.New(result.Error)
	}
	var output Output
	switch stopped, isLimit := errors.AsType[*sandbox.LimitError](err); {
	case err == nil:
		return result.Objects, nil
	case ctx.Err() != nil:
		output = Output{Failed: true, Err: context.Cause(ctx)}
	case isLimit:
		output = failure(s.reportLimit(stopped))
	case result.Address != "":
		s.addRemote(result.Address)
		output = Output{Failed: true, Remote: s.remote}
	default:
		output = failure(s.explain(ctx, err)...)
		output.Missing = s.missing
	}
	return nil, &output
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
