# The systems that lint checks the code for.
SYSTEMS ?= linux

.PHONY: build test race lint interop

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/mcptend

test:
	go test ./...

# Needs a C compiler.
race:
	go test -race ./...

# Needs golangci-lint.
lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	@set -e; for system in $(SYSTEMS); do \
		echo "go vet and golangci-lint for $$system"; \
		GOOS=$$system go vet -tags interop ./...; \
		GOOS=$$system golangci-lint run ./...; \
	done

# Needs uv and Node 20 or later, and downloads the pinned servers on first use.
interop:
	go test -tags interop -count=1 -timeout 20m ./interop
