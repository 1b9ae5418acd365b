# muster-worker, which runs behaviours in the sandbox. No other program of the server holds Lua.

LUA_FLAGS := -isystem /usr/include/lua5.4
# Lua is linked statically, so that its calls of the time can be replaced.
WORKER_LIBS := -l:liblua5.4.a -lseccomp -lm -Wl,--wrap=clock,--wrap=time

programs: $(OUT)/muster-worker

$(OUT)/objects/sandbox/%.o $(OUT)/objects/area/worker/%.o: LANGUAGE += $(LUA_FLAGS)
build/lint/sandbox/%.ok build/lint/area/worker/%.ok: LINT_LANGUAGE += $(LUA_FLAGS)

$(OUT)/muster-worker: $(call objects,$(WORKER_ONLY)) $(EVERYTHING)
	@echo "  LD  $@"
	@$(LINK) $^ $(WORKER_LIBS) -lutf8proc -lsodium -o $@

# The server on the tests' clock looks for the worker beside itself.
tests: $(OUT)/tests/programs/muster-worker
$(OUT)/tests/programs/muster-worker: $(OUT)/muster-worker
	@mkdir -p $(@D)
	@ln -sf ../../muster-worker $@
