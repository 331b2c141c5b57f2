GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

.PHONY: build generate verify test lint conformance

build:
	go build -o bin/ ./cmd/...

generate:
	hack/update-codegen.sh

verify:
	hack/verify-codegen.sh

test:
	go test -timeout 30m ./...

lint: $(GOLANGCI_LINT)
	go vet -tags conformance ./...
	$(GOLANGCI_LINT) run

# Installed by version, so that its dependencies stay out of go.mod.
$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Needs KUBEBUILDER_ASSETS: see hack/install-test-servers.sh.
conformance:
	go test -tags conformance -count=1 -timeout 40m ./conformance
