GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

.PHONY: build generate verify test test-race build-race lint conformance bench dist test-dist

build:
	go build -o bin/ ./cmd/...

generate:
	hack/update-codegen.sh

verify:
	hack/verify-codegen.sh

# "lint" runs go vet, which would otherwise analyse every dependency here too.
GO_TEST := go test -vet=off -timeout 40m

test:
	$(GO_TEST) ./...

# Only the packages that run goroutines or share state, because a race build compiles every dependency again.
# It does so sooner without inlining. The fuzz seeds are slow there, and "test" runs them.
CONCURRENT := ./internal/parallel/... ./internal/sandbox/... ./internal/deploy/... ./internal/source/... ./internal/cluster/... ./internal/pipeline/... ./internal/apiserver/kube/... ./validate/...
RACE := -race -gcflags='all=-l -dwarf=false'
test-race:
	CGO_ENABLED=1 $(GO_TEST) $(RACE) -skip '^Fuzz' $(CONCURRENT)

# Fills the build cache for "test-race".
build-race:
	CGO_ENABLED=1 go build $(RACE) $(CONCURRENT)

lint: $(GOLANGCI_LINT)
	go vet -tags conformance,dist ./...
	$(GOLANGCI_LINT) run

# Installed by version, so that its dependencies stay out of go.mod.
$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

dist:
	hack/dist.sh

# Apart from "test", because a static build compiles every dependency again.
test-dist:
	$(GO_TEST) -tags dist -count=1 -run TestPackaging ./e2e

# make conformance [KUBE=1.37] [ONLY=REGEXP] [ARGS='-v -seed 2']
# Without KUBE, it takes the programs in KUBEBUILDER_ASSETS if that is set.
ASSETS = $(if $(KUBE),,$(KUBEBUILDER_ASSETS))
conformance:
	assets=$(if $(ASSETS),"$(ASSETS)",$$(hack/install-test-servers.sh $(KUBE))) && KUBEBUILDER_ASSETS=$$assets \
		$(GO_TEST) -tags conformance -count=1 -run '$(ONLY)' ./conformance $(ARGS)

# make bench CORPUS=DIR [SMALL=DIR] [ONLY=REGEXP] [PLATFORM=ARGUMENTS RELEASED=PROGRAM] [REPOSITORY=DIR LEAF=CHART]
#            [SCHEMAS=DIR CHARTS='DIR...'] [OVERLAY=DIR]
SMALL ?= testdata/example/crds
bench: build .tools/bench/kubectl-validate .tools/bench/kubeconform .tools/bench/helm .tools/bench/kustomize
	go build -o .tools/bench/ sigs.k8s.io/controller-tools/cmd/controller-gen
	go run ./hack/bench -corpus "$(CORPUS)" -small "$(SMALL)" -only "$(ONLY)" -platform "$(PLATFORM)" -released "$(RELEASED)" \
		-repository "$(REPOSITORY)" -leaf "$(LEAF)" -schemas "$(SCHEMAS)" -charts "$(CHARTS)" -overlay "$(OVERLAY)"

.tools/bench/helm:
	mkdir -p $(@D)
	assets=$$(hack/install-test-servers.sh) && ln -sf "$$assets/helm" $@

.tools/bench/kubectl-validate:
	GOBIN="$(CURDIR)/$(@D)" go install sigs.k8s.io/kubectl-validate@v0.0.4

.tools/bench/kustomize:
	GOBIN="$(CURDIR)/$(@D)" go install sigs.k8s.io/kustomize/kustomize/v5@v5.8.1

.tools/bench/kubeconform:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0
