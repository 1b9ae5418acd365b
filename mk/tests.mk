# The library that moves the wall clock for tests. Programs of every flavour load it, and so do Node
# and Chromium, so it is built without sanitizers.

tests: build/shifted_clock.so

build/shifted_clock.so: tests/support/shifted_clock.c mk/tests.mk
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) -std=c17 -D_GNU_SOURCE $(WARNINGS) -O2 -shared -fPIC $< -o $@

# This game includes the header as any game does.
build/lint/tests/released/%.ok: LINT_FLAGS += -I$(dir $(call find,client,muster.h))
