# What players get, in build/players/PLATFORM/: muster-launcher and libmuster, with every library
# but the system's own linked in, and those libraries' licences.

# Where scripts/build-player-libraries works. Several checkouts can share one.
PLAYER_LIBRARIES ?= build/player-libraries
PLAYER_PLATFORMS := linux-x86_64 windows-x86_64
OLDEST_GLIBC := 2.34

# A program takes from these what it uses. Of posix/ and windows/, a platform gets one.
PLAYER_SOURCES := $(sort $(LIBRARY_SOURCES) $(call find,base/os base/terminal client/net,*.c) \
	$(filter-out client/launcher/main.c,$(call find,client/launcher,*.c)) \
	$(filter-out formats/tuf/portable.c,$(call find,formats/tuf formats/chunks formats/starter,*.c)) \
	$(addprefix base/,crypto/digest.c text/passwords.c text/timestamp.c text/units.c))
without_folder = $(foreach file,$(2),$(if $(findstring /$(1)/,$(file)),,$(file)))

PLAYER_CC.linux-x86_64 := x86_64-linux-gnu-gcc
PLAYER_FLAGS.linux-x86_64 := -fPIC -pthread -D_FORTIFY_SOURCE=2 -DWITH_MBEDTLS
PLAYER_LIBS.linux-x86_64 := -lcurl -ljansson -lsodium -lusrsctp -lmbedtls -lmbedx509 -lmbedcrypto
PLAYER_SOURCES.linux-x86_64 := $(call without_folder,windows,$(PLAYER_SOURCES))

# MinGW's own printf() is linked in, but the compiler would check formats against Microsoft's.
# Its isfinite() converts to float in a branch that is not taken.
PLAYER_CC.windows-x86_64 := x86_64-w64-mingw32-gcc-posix
PLAYER_FLAGS.windows-x86_64 := -D_WIN32_WINNT=0x0a00 -DWIN32_LEAN_AND_MEAN -DUNICODE \
	-DCURL_STATICLIB -DSODIUM_STATIC -D_POSIX_THREAD_SAFE_FUNCTIONS -Wno-format -Wno-float-conversion
PLAYER_LIBS.windows-x86_64 := -lcurl -ljansson -lsodium -lusrsctp -lws2_32 -lcrypt32 -lbcrypt -liphlpapi \
	-lsecur32 -lwinhttp -lshlwapi -lole32 -luuid -lcomctl32
PLAYER_SOURCES.windows-x86_64 := $(call without_folder,posix,$(PLAYER_SOURCES))
PLAYER_NOTICES.windows-x86_64 := /usr/share/doc/mingw-w64-common/copyright

# These take the platform.
player_work = build/player-objects/$(1)
player_objects = $(patsubst %.c,$(call player_work,$(1))/%.o,$(2))
player_language = -std=c17 -D_GNU_SOURCE -I. -isystem $(PLAYER_LIBRARIES)/$(1)/include \
	$(PLAYER_FLAGS.$(1))
player_link = $(PLAYER_CC.$(1)) -s -fstack-protector-strong -Wl,--gc-sections \
	-L$(PLAYER_LIBRARIES)/$(1)/lib

define player_rules
# The script builds what is missing, and changes this file only when it has.
$(PLAYER_LIBRARIES)/$(1)/built: FORCE
	@scripts/build-player-libraries $(PLAYER_LIBRARIES) $(1)

$(call player_work,$(1))/%.o: %.c mk/players.mk $(PLAYER_LIBRARIES)/$(1)/built
	@mkdir -p $$(@D)
	@echo "  CC  $$< for $(1)"
	@$(PLAYER_CC.$(1)) $(WARNINGS) $(call player_language,$(1)) -O2 -fstack-protector-strong \
		-ffunction-sections $$(PLAYER_EXTRA_FLAGS) -MMD -MP -c $$< -o $$@

$(call player_work,$(1))/parts.a: $(call player_objects,$(1),$(PLAYER_SOURCES.$(1)))
	@rm -f $$@
	@$(PLAYER_CC.$(1):-posix=)-ar qcs $$@ $$^

build/players/$(1)/NOTICES.txt: LICENSE $(PLAYER_LIBRARIES)/$(1)/built
	@mkdir -p $$(@D)
	@{ echo "Muster $(VERSION)"; echo; cat LICENSE; \
		for file in $(PLAYER_LIBRARIES)/$(1)/notices/* $(PLAYER_NOTICES.$(1)); do \
			printf '\n%s\n\n' ----------------------------------------; cat "$$$$file"; \
		done; } >$$@

# A starter is one file, so the launcher holds the notices too.
$(call player_objects,$(1),client/launcher/notices.c): build/players/$(1)/NOTICES.txt
$(call player_objects,$(1),client/launcher/notices.c): \
	PLAYER_EXTRA_FLAGS := '-DNOTICES_FILE="build/players/$(1)/NOTICES.txt"'

build/players/$(1)/muster.h: client/lib/muster.h
	@install -D -m 644 $$< $$@

PLAYER_FILES += $(addprefix build/players/$(1)/,NOTICES.txt muster.h)
endef
$(foreach platform,$(PLAYER_PLATFORMS),$(eval $(call player_rules,$(platform))))

LINUX := build/players/linux-x86_64
LINUX_WORK := $(call player_work,linux-x86_64)
WINDOWS := build/players/windows-x86_64
WINDOWS_WORK := $(call player_work,windows-x86_64)
PLAYER_FILES += $(addprefix $(LINUX)/,muster-launcher libmuster.a $(SONAME) libmuster.so) \
	$(addprefix $(WINDOWS)/,muster-launcher.exe muster.dll libmuster.dll.a muster.lib)

.PHONY: players
players: $(PLAYER_FILES)

$(filter-out %/NOTICES.txt,$(PLAYER_FILES)): | $(LINUX)/NOTICES.txt $(WINDOWS)/NOTICES.txt

$(LINUX)/muster-launcher: $(LINUX_WORK)/client/launcher/main.o $(LINUX_WORK)/parts.a
	@echo "  LD  $@"
	@$(call player_link,linux-x86_64) -Wl,--as-needed,-z,relro,-z,now $^ -lzstd \
		$(PLAYER_LIBS.linux-x86_64) -lm -o $@
	@scripts/check-portable $@ $(OLDEST_GLIBC)

# As in client.mk, one object in which only muster_* is global. Here it holds libcurl and the rest.
$(LINUX_WORK)/libmuster.o: $(call player_objects,linux-x86_64,$(call without_folder,windows, \
		$(call find,client/lib,*.c))) $(LINUX_WORK)/parts.a
	@x86_64-linux-gnu-ld -r --force-group-allocation $^ -L$(PLAYER_LIBRARIES)/linux-x86_64/lib \
		$(PLAYER_LIBS.linux-x86_64) -o $@
	@x86_64-linux-gnu-objcopy --wildcard --keep-global-symbol='muster_*' $@

$(LINUX)/libmuster.a: $(LINUX_WORK)/libmuster.o
	@x86_64-linux-gnu-ar rcs $@ $<

$(LINUX)/$(SONAME): $(LINUX_WORK)/libmuster.o
	@echo "  LD  $@"
	@$(call player_link,linux-x86_64) -shared \
		-Wl,--as-needed,-z,relro,-z,now,-z,defs,-soname,$(SONAME) $< -lm -o $@
	@scripts/check-portable $@ $(OLDEST_GLIBC)

$(LINUX)/libmuster.so: $(LINUX)/$(SONAME)
	@ln -sf $(SONAME) $@

$(WINDOWS_WORK)/resources.o: $(wildcard client/launcher/windows/launcher.*)
	@mkdir -p $(@D)
	@x86_64-w64-mingw32-windres --preprocessor=cat client/launcher/windows/launcher.rc $@

# -mwindows: no console opens for it. Without a time stamp, the same sources give the same file.
WINDOWS_LINK = $(call player_link,windows-x86_64) -static -Wl,--no-insert-timestamp
$(WINDOWS)/muster-launcher.exe: $(WINDOWS_WORK)/client/launcher/main.o $(WINDOWS_WORK)/resources.o \
		$(WINDOWS_WORK)/parts.a
	@echo "  LD  $@"
	@$(WINDOWS_LINK) -mwindows $^ -lzstd $(PLAYER_LIBS.windows-x86_64) -o $@

$(WINDOWS_WORK)/muster.def: client/lib/muster.h
	@mkdir -p $(@D)
	@{ echo EXPORTS; grep -oP 'muster_\w+(?=\()' $< | sort -u; } >$@

$(WINDOWS)/muster.dll $(WINDOWS)/libmuster.dll.a &: $(WINDOWS_WORK)/muster.def $(WINDOWS_WORK)/parts.a
	@echo "  LD  $(WINDOWS)/muster.dll"
	@$(WINDOWS_LINK) -shared $^ $(PLAYER_LIBS.windows-x86_64) -o $(WINDOWS)/muster.dll \
		-Wl,--out-implib,$(WINDOWS)/libmuster.dll.a

# The same import library, under the name that Visual Studio looks for.
$(WINDOWS)/muster.lib: $(WINDOWS)/libmuster.dll.a
	@cp $< $@

# For `make test-players`: the examples, and the game that the tests script.
WINDOWS_EXAMPLES := $(patsubst examples/%.c,$(WINDOWS_WORK)/%.exe,$(wildcard examples/*.c))
.PHONY: player-tests
player-tests: players $(WINDOWS_EXAMPLES) $(WINDOWS_WORK)/scripted_game.exe

$(WINDOWS_EXAMPLES): $(WINDOWS_WORK)/%.exe: examples/%.c $(WINDOWS)/libmuster.dll.a $(WINDOWS)/muster.h
	@$(PLAYER_CC.windows-x86_64) -std=c99 -Wall -Wextra -Werror -s $< -I$(WINDOWS) -L$(WINDOWS) \
		-lmuster -o $@

$(WINDOWS_WORK)/scripted_game.exe: tests/players/windows/scripted_game.c $(WINDOWS_WORK)/parts.a \
		$(WINDOWS_WORK)/resources.o
	@$(WINDOWS_LINK) $(WARNINGS) $(call player_language,windows-x86_64) -O2 -mwindows $^ \
		$(PLAYER_LIBS.windows-x86_64) -o $@

# The linter reads the Windows side with MinGW's headers, and takes the libraries' from Debian.
WINDOWS_TIDIED := $(patsubst %.c,build/lint/%.ok,$(WINDOWS_ONLY))
$(WINDOWS_TIDIED): LINT_CC := $(PLAYER_CC.windows-x86_64)
$(WINDOWS_TIDIED): LINT_TARGET := --target=x86_64-w64-mingw32 --sysroot=/usr
$(WINDOWS_TIDIED): LINT_LANGUAGE := -std=c17 -D_GNU_SOURCE -I. $(PLAYER_FLAGS.windows-x86_64) \
	-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu
build/lint/client/net/posix/address_certificate.ok: LINT_LANGUAGE += -DWITH_MBEDTLS

-include $(call find,build/player-objects,*.d)
