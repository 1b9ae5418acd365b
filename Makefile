# make         build the programs into build/
# make run     build and serve, with data in data/. ARGS="..." goes to `muster serve`
# make demo    serve two weeks of simulated history and live simulated peers
# make cluster three servers, PostgreSQL and HAProxy on this machine, to try
# make play    a server and three worlds of Vivarium, the game. `make vivarium` only builds it
# make test    the tests, under ASan and UBSan. ONLY=word runs the files with that in their path,
#              and AT="2028-02-29 03:00" runs them with the wall clock at that time in UTC
# make test-postgres  all tests of behaviour, with the servers on PostgreSQL
# make test-browser  the tests that click through the portal and the console in Chromium
# make test-players  the launcher's tests on the players' builds, that for Windows under Wine
# make soak    the long checks, at full size, and then `make races`
# make races   a mixed load under ThreadSanitizer
# make lint    formatting, static analysis and the direction of includes
# make format  rewrite the sources in the project's format
# make bench   the budgets, each beside its reference
# make fuzz    every fuzzing harness, or those in ONLY, for FUZZ_SECONDS each (default: 300)
# make players the launcher and libmuster for Windows and any Linux, in build/players/
# make install and make uninstall, with PREFIX (default: /usr/local) and DESTDIR.
#              PLAYERS=no skips `make players`. `make install-vivarium` installs the game
# make deb     a Debian package, in build/. `make vivarium-deb` makes the game's
#
# Each target first installs the Debian packages that it lacks: see etc/packages.txt.

MAKEFLAGS += --no-print-directory
JOBS := $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD = $(MAKE) $(JOBS) -f mk/build.mk
GEO = geo/dbip-city-ipv4.mmdb,geo/dbip-city-ipv6.mmdb

.PHONY: cluster test-postgres vivarium play install-vivarium vivarium-deb all players run demo geo test test-browser test-players soak races lint format bench fuzz install uninstall deb clean

all:
	@scripts/install-packages build
	@$(BUILD) programs

players:
	@scripts/install-packages players
	@$(BUILD) players

geo:
	@scripts/fetch-geo

run: all geo
	@$(if $(MUSTER_GEO_DATABASE),,[ -f geo/dbip-city-ipv6.mmdb ] && export MUSTER_GEO_DATABASE=$(GEO);) \
	exec build/muster serve $(ARGS)

demo: all
	@exec build/muster demo --data build/demo $(ARGS)

cluster: all
	@scripts/install-packages cluster
	@exec scripts/cluster build $(ARGS)

vivarium install-vivarium:
	@scripts/install-packages build
	@$(BUILD) $@

play: all vivarium
	@exec scripts/play build build/play

vivarium-deb: vivarium
	@scripts/install-packages deb
	@scripts/make-vivarium-deb

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts

test soak:
	@scripts/install-packages build cluster test
	@$(MAKE) geo node_modules/.package-lock.json
	@$(BUILD) FLAVOUR=checked programs tests
	@$(if $(filter soak,$@),$(BUILD) programs tests && SOAK=1) TEST_AT="$(AT)" node tests/run.js $(ONLY)
	@$(if $(filter soak,$@$(ONLY)),$(MAKE) races)

test-postgres:
	@TEST_ENGINE=postgres $(MAKE) test

test-browser:
	@$(MAKE) test ONLY=tests/browser/

PLAYER_TESTS = releases/launcher releases/tampering downloads/starter downloads/self_update
test-players: players
	@scripts/install-packages build test wine
	@$(MAKE) node_modules/.package-lock.json
	@$(BUILD) FLAVOUR=checked programs tests player-tests
	@TEST_PLAYER=linux-x86_64 node tests/run.js $(or $(ONLY),players/linux releases/launcher_network downloads/starter downloads/self_update)
	@TEST_PLAYER=windows-x86_64 scripts/with-wine node tests/run.js $(or $(ONLY),players/windows $(PLAYER_TESTS))

races:
	@scripts/install-packages build test
	@$(BUILD) FLAVOUR=threads build/threads/muster
	@SOAK=1 TEST_FLAVOUR=threads node tests/run.js operations/load

lint format:
	@scripts/install-packages build test lint
	@$(MAKE) node_modules/.package-lock.json
	@$(BUILD) $@

bench: all geo
	@scripts/install-packages cluster bench
	@$(MAKE) node_modules/.package-lock.json
	@$(BUILD) benches
	@node bench/run.js $(ARGS)

FUZZ_SECONDS ?= 300
fuzz:
	@scripts/install-packages build fuzz
	@$(BUILD) FLAVOUR=fuzz harnesses
	@printf '%s\n' $(or $(ONLY),$(notdir $(wildcard tests/fuzz/corpus/*))) | \
		xargs -P $(shell nproc) -I NAME scripts/fuzz NAME $(FUZZ_SECONDS)

install: all
	@$(if $(filter no,$(PLAYERS)),:,$(MAKE) players) || \
		echo "Installing without the players' builds. PLAYERS=no does so without trying" >&2
	@$(BUILD) install

uninstall:
	@$(BUILD) uninstall

deb: all players
	@scripts/install-packages deb
	@scripts/make-deb

clean:
	rm -rf build
