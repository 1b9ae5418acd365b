# Vivarium and its worker. They are no part of `programs`. worker.mk has the flags for Lua.

GAME_FLAGS = -Iclient/lib $(LUA_FLAGS)

GAME_MAINS := vivarium/main.c vivarium/worker/main.c
GAME_PARTS := $(filter-out $(GAME_MAINS),$(call find,sandbox vivarium,*.c))
GAME_FILES := $(call find,vivarium/view/page vivarium/samples static/map,*)
GAME_SUPPORT := $(filter base/% http/% formats/pack/%,$(PARTS))
GAME_ARCHIVE := $(OUT)/objects/vivarium.a
GAME_LIBS := $(CLIENT_LIBS) $(shell pkg-config --libs libmicrohttpd gnutls libutf8proc)

.PHONY: vivarium install-vivarium
vivarium: $(OUT)/vivarium $(OUT)/vivarium-worker

$(OUT)/objects/vivarium/%.o: LANGUAGE += $(GAME_FLAGS)
build/lint/vivarium/%.ok: LINT_LANGUAGE += $(GAME_FLAGS)

$(OUT)/objects/vivarium_files.o: $(GAME_FILES) $(sort $(dir $(GAME_FILES))) scripts/embed
	@scripts/embed $(GAME_FILES) | $(COMPILE) -x c -c - -o $@

$(GAME_ARCHIVE): $(call objects,$(GAME_PARTS) $(GAME_SUPPORT)) $(OUT)/objects/vivarium_files.o
	@rm -f $@
	@$(AR) qcsT $@ $^

$(OUT)/vivarium: $(call objects,vivarium/main.c) $(GAME_ARCHIVE) $(OUT)/libmuster.a
	@echo "  LD  $@"
	@$(LINK) $^ $(GAME_LIBS) -o $@

$(OUT)/vivarium-worker: $(call objects,vivarium/worker/main.c) $(GAME_ARCHIVE)
	@echo "  LD  $@"
	@$(LINK) $^ $(WORKER_LIBS) -o $@

# Each C file in these folders is a program that takes what it uses from the game.
GAME_TEST_PROGRAMS := $(patsubst %.c,$(OUT)/%,$(wildcard tests/vivarium/*.c))
GAME_BENCH_PROGRAMS := $(patsubst %.c,$(OUT)/%,$(wildcard bench/vivarium/*.c))
tests: vivarium $(GAME_TEST_PROGRAMS)
benches: vivarium $(GAME_BENCH_PROGRAMS)

$(OUT)/objects/tests/vivarium/%.o $(OUT)/objects/bench/vivarium/%.o $(OUT)/objects/tests/fuzz/%.o: LANGUAGE += $(GAME_FLAGS)
build/lint/tests/vivarium/%.ok build/lint/bench/vivarium/%.ok build/lint/tests/fuzz/%.ok: LINT_LANGUAGE += $(GAME_FLAGS)
$(GAME_TEST_PROGRAMS) $(GAME_BENCH_PROGRAMS): $(OUT)/%: $(OUT)/objects/%.o $(GAME_ARCHIVE) $(OUT)/libmuster.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(GAME_LIBS) $(WORKER_LIBS) -o $@

install-vivarium: vivarium
	@install -D -t "$(TARGET)/lib/vivarium" $(OUT)/vivarium $(OUT)/vivarium-worker
	@install -D -m 644 -t "$(TARGET)/share/vivarium/samples" vivarium/samples/*.lua
	@install -D -m 644 -t "$(TARGET)/share/doc/vivarium" LICENSE docs/vivarium.md docs/vivarium.png docs/creatures.md
	@mkdir -p "$(TARGET)/bin" "$(TARGET)/share/man/man1"
	@ln -sf ../lib/vivarium/vivarium "$(TARGET)/bin/vivarium"
	@$(OUT)/vivarium --generate man >"$(TARGET)/share/man/man1/vivarium.1"
	@echo "Installed Vivarium in $(TARGET)"
