# The libraries for LD_PRELOAD. Programs of every flavour load them, and so do Node and Chromium, so
# they are built without sanitizers.

tests: build/shifted_clock.so
benches: build/slow_flush.so

build/shifted_clock.so build/slow_flush.so: build/%.so: tests/support/%.c mk/tests.mk
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) -std=c17 -D_GNU_SOURCE $(WARNINGS) -O2 -shared -fPIC $< -o $@

# This game includes the header as any game does.
build/lint/tests/released/%.ok: LINT_LANGUAGE += -I$(dir $(call find,client,muster.h))
