.PHONY: build run install test bench lint test-go test-web clean

PREFIX ?= /usr/local
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(PATH)

## build: bin/atrium, with the web UI inside. The UI's types come from the binary, hence two passes.
build: web/node_modules
	go build -o bin/atrium ./cmd/atrium
	cd web && npm run --silent generate && npm run --silent build
	go build -o bin/atrium ./cmd/atrium

## run: build, and serve from ./data.
run: build
	bin/atrium serve

## install: put atrium on the PATH.
install: build
	install -D bin/atrium $(DESTDIR)$(PREFIX)/bin/atrium

## test: install the tools, then lint, type-check and test everything.
test:
	scripts/tools.sh
	$(MAKE) build lint test-go test-web

lint:
	golangci-lint run
	cd web && npm run --silent lint && npm run --silent typecheck

# The linter runs vet. SQLite is translated C under locks of its own, and watching
# it for races would make every test several times slower.
RACE_TEST := go test -vet=off -race '-gcflags=modernc.org/sqlite/lib=-race=false'

# The PDF engine compiles too slowly under the race detector, so it has a run without.
test-go:
	$(RACE_TEST) ./...
	scripts/with-postgres.sh $(RACE_TEST) ./...
	go test -vet=off -run PDF ./internal/workspace/file/document ./test

test-web:
	cd web && npm run --silent e2e

## bench: measure the built binary. docs/performance.md has the method.
bench: build
	go run ./bench

clean:
	rm -rf bin web/dist/app

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@
