package builtin

import (
	"context"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// releaseStrategy is the linked strategy, made to drop and refuse what the release does.
type releaseStrategy struct {
	rest.RESTCreateUpdateStrategy
	release kube.Version
	// asRelease is needed only for validation.
	asRelease func(field.ErrorList) field.ErrorList
	// errs are those that BeforeCreate and BeforeUpdate flatten into text.
	// Declarative validation is their last step, and sees all of them.
	errs field.ErrorList
}

func (w *write) newStrategy() *releaseStrategy {
	return &releaseStrategy{RESTCreateUpdateStrategy: w.endpoint.strategy, release: w.endpoint.release}
}

func (s *releaseStrategy) PrepareForCreate(ctx context.Context, obj runtime.Object) {
	restore := setAsideLaterDrops(obj, s.release)
	s.RESTCreateUpdateStrategy.PrepareForCreate(ctx, obj)
	restore()
}

func (s *releaseStrategy) PrepareForUpdate(ctx context.Context, obj, old runtime.Object) {
	restore := setAsideLaterDrops(obj, s.release)
	s.RESTCreateUpdateStrategy.PrepareForUpdate(ctx, obj, old)
	restore()
}

func (s *releaseStrategy) DeclarativeValidationConfig(
	ctx context.Context, obj, old runtime.Object,
) rest.DeclarativeValidationConfig {
	if declarative, has := s.RESTCreateUpdateStrategy.(rest.DeclarativeValidationStrategy); has {
		return declarative.DeclarativeValidationConfig(ctx, obj, old)
	}
	return rest.DeclarativeValidationConfig{}
}

func (s *releaseStrategy) ValidateDeclaratively(
	ctx context.Context, obj, old runtime.Object, errs field.ErrorList, op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	if declarative, has := s.RESTCreateUpdateStrategy.(rest.DeclarativeValidationStrategy); has {
		errs = declarative.ValidateDeclaratively(ctx, obj, old, errs, op, config)
	}
	s.errs = s.asRelease(errs)
	return s.errs
}
