# Installing. Man pages, completion and the sample settings are written by the programs themselves.

SYSCONFDIR ?= $(if $(filter /usr /usr/,$(PREFIX)),/etc,$(PREFIX)/etc)
TARGET = $(DESTDIR)$(PREFIX)
SETTINGS_FILE = $(DESTDIR)$(SYSCONFDIR)/muster/muster.conf

PROGRAM_NAMES := muster muster-launcher
# Below PREFIX. All that install writes there, install-library's files too.
INSTALLED := include/muster.h lib/libmuster.a lib/libmuster.so lib/$(SONAME) \
	lib/pkgconfig/muster.pc lib/systemd/system/muster.service lib/sysusers.d/muster.conf \
	share/man/man5/muster.conf.5 \
	$(foreach name,$(PROGRAM_NAMES),bin/$(name) share/man/man1/$(name).1 \
		share/bash-completion/completions/$(name) share/zsh/site-functions/_$(name) \
		share/fish/vendor_completions.d/$(name).fish)

# Saves a command's output as a file below PREFIX.
save = { $(1); } >"$$scratch" && install -D -m 644 "$$scratch" "$(TARGET)/$(strip $(2))"
with_paths = sed -e 's|/usr/bin/|$(PREFIX)/bin/|g' -e 's|/usr/share/|$(PREFIX)/share/|g' \
	-e 's|/etc/muster/|$(SYSCONFDIR)/muster/|g' $(1)

.PHONY: install uninstall

install: programs install-library
	@set -e; scratch=$$(mktemp); trap 'rm -f "$$scratch"' EXIT; \
	$(foreach name,$(PROGRAM_NAMES), \
		install -D $(OUT)/$(name) "$(TARGET)/bin/$(name)" && \
		$(call save,$(OUT)/$(name) --generate man && $(call with_paths,etc/man/$(name).1), \
			share/man/man1/$(name).1) && \
		$(call save,$(OUT)/$(name) --generate bash,share/bash-completion/completions/$(name)) && \
		$(call save,$(OUT)/$(name) --generate zsh,share/zsh/site-functions/_$(name)) && \
		$(call save,$(OUT)/$(name) --generate fish,share/fish/vendor_completions.d/$(name).fish) &&) \
	$(call save,$(OUT)/muster settings --man && $(call with_paths,etc/man/muster.conf.5), \
		share/man/man5/muster.conf.5) && \
	$(call save,$(call with_paths,etc/muster.service),lib/systemd/system/muster.service) && \
	$(call save,$(OUT)/muster settings,share/doc/muster/etc/muster.conf)
	@install -D -t "$(TARGET)/lib/muster" $(OUT)/muster-worker
	@install -D -m 644 -t "$(TARGET)/share/doc/muster/examples/behaviours" examples/behaviours/*.lua
	@install -D -m 644 etc/muster.sysusers "$(TARGET)/lib/sysusers.d/muster.conf"
	@install -m 644 README.md LICENSE "$(TARGET)/share/doc/muster"
	@install -D -m 644 -t "$(TARGET)/share/doc/muster/docs" $(wildcard docs/*.*)
	@install -m 644 $(filter-out etc/muster.conf,$(wildcard etc/*.conf)) etc/haproxy.cfg etc/muster.service \
		"$(TARGET)/share/doc/muster/etc"
	@if [ -d build/players ]; then \
		rm -rf "$(TARGET)/lib/muster/players" && mkdir -p "$(TARGET)/lib/muster" && \
		cp -RP build/players "$(TARGET)/lib/muster" && chmod -R a+rX "$(TARGET)/lib/muster"; \
	fi
	@[ -e "$(SETTINGS_FILE)" ] || \
		install -D -m 644 "$(TARGET)/share/doc/muster/etc/muster.conf" "$(SETTINGS_FILE)"
	@echo "Installed in $(TARGET), with settings in $(SETTINGS_FILE)"

uninstall:
	@if cmp -s "$(TARGET)/share/doc/muster/etc/muster.conf" "$(SETTINGS_FILE)"; then \
		rm "$(SETTINGS_FILE)" && rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(SYSCONFDIR)/muster"; \
	elif [ -e "$(SETTINGS_FILE)" ]; then echo "Kept your settings in $(SETTINGS_FILE)"; fi
	@rm -f $(foreach file,$(INSTALLED),"$(TARGET)/$(file)")
	@rm -rf "$(TARGET)/share/doc/muster" "$(TARGET)/lib/muster"
	@echo "Removed Muster from $(TARGET). Data folders are untouched"
