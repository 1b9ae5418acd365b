# The linters. clang-tidy looks again only at what has changed since it last passed.

FOLDERS := base formats http db server handlers client cli sandbox area vivarium tests bench examples
C_FILES := $(call find,$(FOLDERS),*.c)
H_FILES := $(call find,$(FOLDERS),*.h)
SHELL_FILES := $(shell grep -rlE '^\#!.*(ba)?sh$$' scripts .ci bench tests 2>/dev/null)
LINT_LANGUAGE = $(LANGUAGE)
TIDIED := $(patsubst %.c,build/lint/%.ok,$(C_FILES))

.PHONY: lint lint-format lint-includes lint-shell lint-scripts format

lint: lint-format lint-includes lint-shell lint-scripts $(TIDIED)
	@echo "lint: no findings"

lint-format:
	@clang-format --dry-run --Werror $(C_FILES) $(H_FILES)

lint-includes:
	@scripts/check-includes

lint-shell:
	@shellcheck $(SHELL_FILES)

lint-scripts:
	@luacheck --quiet vivarium examples
	@node_modules/.bin/eslint .
	@node_modules/.bin/tsc

build/lint/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(or $(LINT_CC),$(CC)) $(LINT_LANGUAGE) -MM -MP -MT $@ $< >$(@:.ok=.d)
	@clang-tidy --quiet $< -- $(LINT_TARGET) $(LINT_LANGUAGE) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	@clang-format -i $(C_FILES) $(H_FILES)
	@node_modules/.bin/eslint --fix .

-include $(call find,build/lint,*.d)
