VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
CODEGEN := github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0
SQLC := go run github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1 --file deploy/database/sqlc.yaml
DEVTOOL := go run ./deploy/devtools
PYTHON_SOURCE := $(shell find agentrun plugins jobs -name '*.py' -not -path '*/testdata/*' -not -name 'test_*')

.PHONY: build demo test quick lint generate check-generated bench faults providers acceptance

build: dashboard
	go build -ldflags "-X main.release=$(VERSION)" -o bin/assay ./cmd/assay

demo: build
	@sh deploy/demo.sh

# Everything, on real services and programs, which the tests install. The
# property tests get a fixed seed here, and a new one each time under quick.
test: check-generated dashboard
	RAPID_SEED=1 go test -count=1 -parallel 4 -timeout 80m ./...

# All but the slow tests and those that drive the built binary, and only what has changed.
quick:
	go test -short $$(go list ./... | grep -v /cmd/assay/e2e)

lint: lint-dashboard
	go vet ./...
	$(DEVTOOL) golangci-lint run
	$(DEVTOOL) ruff check .
	$(DEVTOOL) ruff format --check $(PYTHON_SOURCE)
	$(DEVTOOL) mypy --strict --explicit-package-bases $(PYTHON_SOURCE)

# $(call generate,DIR) writes the OpenAPI document and the client under DIR.
generate = mkdir -p $(1)/client && go run ./api/document > $(1)/openapi.json && \
	go run $(CODEGEN) -config openapi/client/codegen.yaml -o $(1)/client/client.gen.go $(1)/openapi.json

generate:
	rm -rf jobs/store/db rag/db && $(SQLC) generate
	$(call generate,openapi)

check-generated:
	@$(SQLC) diff || { echo "the queries are wrong, or their code is stale: run make generate"; exit 1; }
	@$(call generate,bin/_openapi)
	@cmp bin/_openapi/openapi.json openapi/openapi.json && \
		cmp bin/_openapi/client/client.gen.go openapi/client/client.gen.go || \
		{ echo "openapi/ is stale: run make generate"; exit 1; }

# The long form of the fault test. SEED gives another order.
faults:
	go test -count=1 -v -timeout 120m -run TestARunSurvivesFaults ./cmd/assay/e2e \
		-args -trials 200 -faults 56 -seed $(or $(SEED),1)

# Every agent on the stand-in for every provider, of which make test runs a slice. ONLY is a pattern: groq, or /codex.
providers:
	go test -count=1 -v -parallel 4 -timeout 120m -run 'TestEveryAgentOnEveryProvider/$(ONLY)' ./cmd/assay/e2e \
		-args -matrix

# One task of each benchmark under every setup. docs/replication.md has the flags.
acceptance: build
	go run ./cmd/assay/acceptance $(FLAGS)

# ONLY is a pattern for the names in the script.
bench: dashboard
	@sh deploy/bench.sh '$(ONLY)'

include api/dashboard/dashboard.mk deploy/release.mk
