# Each tests/fuzz/NAME.c is a harness. The flavour "fuzz" links it to libFuzzer, and "checked" to a
# main function that replays files, so that the tests need no clang.

FLAGS.fuzz := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all -fno-omit-frame-pointer

HARNESSES := $(patsubst %.c,$(OUT)/%,$(wildcard tests/fuzz/*.c))
HARNESS_SUPPORT := $(call objects,tests/fuzz/support/fuzz.c)

ifeq ($(FLAVOUR),fuzz)
override CC := clang
AR := ar
WARNINGS := -w
HARNESS_FLAGS := -fsanitize=fuzzer
else
HARNESS_SUPPORT += $(call objects,tests/fuzz/support/replay.c)
endif

.PHONY: harnesses
harnesses: $(HARNESSES)
ifeq ($(FLAVOUR),checked)
tests: harnesses
endif

# These read requests that come from no connection.
CALL_HARNESSES := $(addprefix $(OUT)/tests/fuzz/,ranges requests soap)
$(CALL_HARNESSES): $(call objects,tests/fuzz/support/call.c)
$(CALL_HARNESSES): HARNESS_FLAGS += \
	-Wl,--wrap=request_header,--wrap=request_query,--wrap=rules_admit

$(OUT)/tests/fuzz/creatures: $(call objects,sandbox/plain.c vivarium/world/body.c vivarium/world/traits.c)

$(HARNESSES): $(OUT)/%: $(OUT)/objects/%.o $(HARNESS_SUPPORT) $(EVERYTHING)
	@mkdir -p $(@D)
	@$(LINK) $(HARNESS_FLAGS) $(filter %.o,$^) $(EVERYTHING) $(SERVER_LIBS) -o $@
