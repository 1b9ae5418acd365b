# Compiles one flavour: "release" into build/, or "checked" (ASan and UBSan) into build/checked/.
# Sources are found by their folder, so a new file needs no line here.

FLAVOUR ?= release
OUT := $(if $(filter release,$(FLAVOUR)),build,build/$(FLAVOUR))

FLAGS.release := -O2 -g -flto=auto -D_FORTIFY_SOURCE=2 -fstack-protector-strong
FLAGS.checked := -Og -g1 -fsanitize=address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS.threads := -O1 -g1 -fsanitize=thread

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wvla -Wundef -Wcast-qual \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers -Werror

SERVER_PACKAGES := libmicrohttpd jansson libxml-2.0 sqlite3 libsodium libmaxminddb libutf8proc \
	inih libcurl zlib pangocairo gnutls libarchive libcmark libzstd libpq
SERVER_LIBS := $(shell pkg-config --libs $(SERVER_PACKAGES)) -lusrsctp -lwslay -lm
LANGUAGE := -std=c17 -D_GNU_SOURCE -I. \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(SERVER_PACKAGES)))

COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(FLAGS.$(FLAVOUR)) -pthread $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(FLAGS.$(FLAVOUR)) -pthread -Wl,--as-needed,-z,relro,-z,now $(CFLAGS) $(LDFLAGS)
AR := gcc-ar

find = $(sort $(shell find $(1) -type f -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(OUT)/objects/%.o,$(1))

EMBEDDED := $(call find,db/migrations db/postgres/migrations templates static examples/behaviours,*)
MAINS := cli/main.c client/launcher/main.c
# Only `make players` compiles what is in a folder named windows/.
WINDOWS_ONLY := $(sort $(shell find base client tests -path '*/windows/*.c'))
WORKER_ONLY := $(call find,area/worker sandbox/worker,*.c)
PARTS := $(filter-out $(MAINS) $(WINDOWS_ONLY) $(WORKER_ONLY), \
	$(call find,base formats http db server sandbox area handlers client cli,*.c))

# All but the main functions. Each program takes from it what it uses.
EVERYTHING := $(OUT)/objects/everything.a

.PHONY: programs tests benches FORCE
.SECONDARY:
.DELETE_ON_ERROR:

programs: $(OUT)/muster

$(OUT)/objects/%.o: %.c mk/build.mk
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# Changes only when a file is added or removed.
$(OUT)/objects/files: FORCE
	@mkdir -p $(@D)
	@echo $(EMBEDDED) $(PARTS) | cmp -s - $@ || echo $(EMBEDDED) $(PARTS) >$@

$(OUT)/objects/embedded.o: $(EMBEDDED) $(OUT)/objects/files scripts/embed
	@scripts/embed $(EMBEDDED) | $(COMPILE) -x c -c - -o $@

$(EVERYTHING): $(call objects,$(PARTS)) $(OUT)/objects/embedded.o
	@rm -f $@
	@$(AR) qcsT $@ $^

$(OUT)/muster: $(call objects,cli/main.c) $(EVERYTHING)
	@echo "  LD  $@"
	@$(LINK) $^ $(SERVER_LIBS) -o $@

# Each C file in these folders is a program.
TEST_PROGRAMS := $(patsubst %.c,$(OUT)/%,$(call find,tests/unit tests/programs,*.c))
BENCH_PROGRAMS := $(patsubst %.c,$(OUT)/%,$(wildcard bench/*.c))
tests: $(TEST_PROGRAMS)
benches: $(BENCH_PROGRAMS)

$(TEST_PROGRAMS): EXTRA_LIBS := -lcmocka
$(TEST_PROGRAMS) $(BENCH_PROGRAMS): $(OUT)/%: $(OUT)/objects/%.o $(EVERYTHING)
	@mkdir -p $(@D)
	@$(LINK) $^ $(SERVER_LIBS) $(EXTRA_LIBS) -o $@

include mk/worker.mk $(filter-out mk/build.mk mk/worker.mk,$(wildcard mk/*.mk))
-include $(call find,$(OUT)/objects,*.d)
