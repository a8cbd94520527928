.PHONY: build run install dist test test-all bench tools lint lint-go lint-web test-go test-web test-install postgres race guards fuzz limits reference fixture faults clean

PREFIX ?= /usr/local
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
VERSION := $(shell scripts/version.sh)
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(PATH)
# The linter's cache holds absolute paths, so checkouts must not share one.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache

# Static programs with no paths or debugging data in them. Tests are built the same way, so all share one cache.
export CGO_ENABLED := 0
LEAN := -trimpath -gcflags=all=-dwarf=false
export GOFLAGS := $(filter-out $(LEAN),$(shell go env GOFLAGS)) $(LEAN)

# Trade memory for time in the compiler, the linter and the tests.
build dist lint test-go: export GOGC := 300
BUILD := go build -ldflags='-w -X atrium/internal/server.version=$(VERSION)' -o bin/atrium ./cmd/atrium

## build: bin/atrium, with the web UI inside. The UI's types come from the binary, hence two passes.
build: web/node_modules
	$(BUILD)
	cd web && npm run --silent generate && npm run --silent build
	$(BUILD)

## run: build, and serve from ./data, with the demo company on first start unless ATRIUM_DEMO=false.
run: build
	ATRIUM_DEMO=$${ATRIUM_DEMO:-true} bin/atrium serve

## install: put atrium on the PATH.
install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install bin/atrium '$(DESTDIR)$(PREFIX)/bin/atrium'

## dist: in dist/, an archive for each of TARGETS, a .deb for each Linux one, and checksums.
dist: build
	rm -rf dist
	VERSION=$(VERSION) scripts/dist.sh dist $(TARGETS)

## test: install the tools, then lint, type-check and test. test-all adds the slowest tests.
test: export QUICK := 1
test test-all:
	$(MAKE) -j2 tools build
	$(MAKE) -j2 lint
	$(MAKE) test-go test-web

tools:
	scripts/tools.sh

lint: lint-go lint-web

lint-go:
	golangci-lint run

lint-web:
	cd web && npm run --silent lint && npm run --silent typecheck

# The linter runs vet. SQLite is translated C under locks of its own, and watching
# it for races would make every test several times slower.
TEST := go test -vet=off
RACE_TEST := CGO_ENABLED=1 $(TEST) -race '-gcflags=modernc.org/sqlite/lib=-race=false'
# The kernel, the packages whose SQL differs by database, and the stories that use most features.
ON_BOTH := ./internal/kernel/... ./internal/workspace/table ./internal/workspace/search
STORIES_ON_BOTH := TestEveryActionIsGuarded|TestOffboarding|TestTheAuditLog|TestExport|TestWhatIsPruned|TestAReplyThatWaitsForItsRoom

# What QUICK leaves out, to keep `make test` short.
SLOW_GO := TestAJobEveryMinuteForMonths|TestEveryLimitHolds|TestInstalledFromTheArchive|TestTheGuideFromLaptop|TestACertificateIsRenewed
SLOW_GO := $(SLOW_GO)|TestAFullDiskUnderPostgreSQL|TestAMoveFindsFiles|TestARestoreThatFailsMidway|TestTheDoctorFindsEachFault|TestNightlyBackups
SLOW_WEB := limits.spec|behind nginx|an entity is learned|two-step sign-in|a table mirrors an inventory|the landed-cost calculator

# Many tests wait for leases and timers, so more packages run at once than there are cores.
test-go:
	$(TEST) -p 3 $(if $(QUICK),-skip '$(SLOW_GO)') ./...
	scripts/with-postgres.sh sh -c '$(TEST) $(ON_BOTH) && $(TEST) ./test -run "$(STORIES_ON_BOTH)"'

## postgres: every Go test on PostgreSQL.
postgres:
	scripts/with-postgres.sh $(TEST) -timeout 30m ./...

## race: every Go test under the race detector.
race:
	$(RACE_TEST) -timeout 30m ./...

## guards: take each guard out in turn, and require the leak test to notice.
guards:
	scripts/guards.sh

## fuzz: every fuzz target, for FUZZTIME each (20s unless set).
fuzz:
	scripts/fuzz.sh

# A test, and each process that it starts, may have 1 GiB of data. prlimit is Linux's.
CAP := prlimit --data=1073741824
CAPPED_TEST := $(TEST) -count 1 -exec '$(CAP)'
# The packages that try limits among their other tests, and the stories that do.
WITH_LIMITS := ./internal/script ./internal/expr ./internal/backup ./internal/edge/httpapi ./internal/kernel/budget ./internal/kernel/schema
WITH_LIMITS += ./internal/kernel/action ./internal/org/account ./internal/internet ./internal/agent/memory/...
WITH_LIMITS += ./internal/model ./internal/extend/... ./internal/automate/... ./internal/workspace/... ./plugins/...
STORIES_WITH_LIMITS := Limit|Bounded|Budget|Runaway|TooLarge|Huge|OnlySoFar|RefusedWith

## limits: every limit just past its edge, the slow ones too, under a cap on memory and time.
limits: build
	$(CAPPED_TEST) -v -timeout 60m -parallel 4 ./test ./plugins/devops ./test/sandbox ./internal/kernel/action -run TestEveryLimitHolds -slow-limits
	$(CAPPED_TEST) -v -timeout 10m ./test/memory ./internal/model/embedding ./internal/agent/memory/index -run TestEveryLimitHolds
	$(CAPPED_TEST) -timeout 10m $(WITH_LIMITS) -skip TestEveryLimitHolds
	$(CAPPED_TEST) -timeout 10m ./test/... -run '$(STORIES_WITH_LIMITS)' -skip 'TestEveryLimitHolds|TestAJobEveryMinute'
	scripts/with-postgres.sh $(CAPPED_TEST) -v -timeout 10m ./test -run TestEveryLimitHoldsJustPastItsEdge/shared -slow-limits
	cd web && ATRIUM_UNDER='$(CAP)' npm run --silent e2e -- limits.spec

## faults: 200 faults for each set-up. SEED=N makes the same ones again.
faults:
	$(TEST) -count 1 -v -timeout 60m ./test/faults -faults 200 -seed $(or $(SEED),$(shell date +%s))

## test-install: install from a git URL of the last commit, and do the README's first goal.
test-install:
	$(TEST) -timeout 30m ./test/cluster -run TestInstalledFromGit -from-git

## reference: write docs/reference from the program.
reference:
	$(TEST) ./test -count 1 -run TestTheReferenceIsCurrent -rewrite-reference

## fixture: remake the data folder that later releases must open.
fixture:
	$(TEST) ./test/backup -count 1 -run TestRemakeTheFixture -remake

## test-web: the browser tests, with axe at every step unless QUICK is set.
test-web:
	cd web && npm run --silent e2e $(if $(QUICK),-- --grep-invert '$(SLOW_WEB)')

## bench: measure the built binary, and write the tables in docs/performance.md, which has the method.
## BENCH takes flags and names, such as BENCH="-pocketbase PATH pocketbase".
bench: build bench/langgraph/node_modules
	go build -o bin/bench ./bench
	FSYNC=on scripts/with-postgres.sh bin/bench -write docs/performance.md $(BENCH)

clean:
	rm -rf bin dist web/dist/app

# Where better-sqlite3 cannot download its binary, it is compiled against the headers that came with Node.
bench/langgraph/node_modules: export npm_config_nodedir ?= $(shell node -p 'path.resolve(fs.realpathSync(process.execPath), "../..")')

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	touch $@
