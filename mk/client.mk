# What ships with a game: muster-launcher, and libmuster with its header and pkg-config file.

CLIENT_PACKAGES := libcurl jansson libsodium
CLIENT_LIBS := $(shell pkg-config --libs $(CLIENT_PACKAGES)) -lm
VERSION := $(shell sed -n 's/.*MUSTER_VERSION "\(.*\)"/\1/p' base/product.h)
SONAME := libmuster.so.0
OBJCOPY ?= objcopy
PREFIX ?= /usr/local

LIBRARY_SOURCES := $(call find,client/lib,*.c) $(addsuffix .c, \
	$(addprefix client/net/,http_client identity posix/address_certificate route transfer_slot version_check websocket) \
	$(addprefix formats/,json/document links/cipher links/hello links/packet noise/noise \
		tags/read tags/write websocket/frames tuf/release_id) \
	$(addprefix base/,arena buffer clock crypto/secret memory problem quota table terminal/progress \
		os/file os/posix/file os/posix/network os/posix/path os/posix/system os/posix/thread \
		os/posix/udp os/socket_address os/udp types/address \
		text/escape text/span text/utf8 text/utf16 types/uuid types/value types/version \
		types/version_example))
LIBRARY_OBJECTS := $(patsubst %.c,$(OUT)/objects/library/%.o,$(LIBRARY_SOURCES))
LIBRARY := $(OUT)/libmuster.a $(OUT)/libmuster.so $(OUT)/include/muster.h $(OUT)/muster.pc

.PHONY: install-library
programs: $(OUT)/muster-launcher $(LIBRARY)

$(OUT)/muster-launcher: $(call objects,client/launcher/main.c) $(EVERYTHING)
	@echo "  LD  $@"
	@$(LINK) $^ $(CLIENT_LIBS) -lzstd -o $@

# Plain machine code, so that a game's own compiler and linker can use it.
$(OUT)/objects/library/%.o: %.c mk/build.mk
	@mkdir -p $(@D)
	@$(COMPILE) -fno-lto -fPIC -MMD -MP -c $< -o $@

# One object in which only muster_* is global, so that no inner name can clash with the game's.
# It holds usrsctp, whose state is then not shared with a game that uses that too.
$(OUT)/objects/libmuster.o: $(LIBRARY_OBJECTS) mk/client.mk
	@$(LD) -r $(LIBRARY_OBJECTS) $(shell $(CC) -print-file-name=libusrsctp.a) -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='muster_*' $@

$(OUT)/libmuster.a: $(OUT)/objects/libmuster.o
	@$(AR) rcs $@ $<

$(OUT)/libmuster.so: $(OUT)/objects/libmuster.o
	@echo "  LD  $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME),-z,defs $< $(CLIENT_LIBS) -o $@
	@ln -sf libmuster.so $(OUT)/$(SONAME)

$(OUT)/include/muster.h: client/lib/muster.h
	@install -D -m 644 $< $@

# Takes the folders of the library and the header.
describe_library = printf '%s\n' 'libdir=$(1)' 'includedir=$(2)' '' 'Name: muster' \
	'Description: Registration, links, reports and updates for a game on a Muster server' \
	'Version: $(VERSION)' 'Requires.private: $(CLIENT_PACKAGES)' 'Cflags: -I$${includedir}' \
	'Libs: -L$${libdir} -lmuster' 'Libs.private: -pthread -lm'

$(OUT)/muster.pc: mk/client.mk base/product.h
	@mkdir -p $(@D)
	@$(call describe_library,$${pcfiledir},$${pcfiledir}/include) >$@

install-library: $(LIBRARY)
	install -D -m 644 client/lib/muster.h "$(DESTDIR)$(PREFIX)/include/muster.h"
	install -D -m 644 $(OUT)/libmuster.a "$(DESTDIR)$(PREFIX)/lib/libmuster.a"
	install -D -m 644 $(OUT)/libmuster.so "$(DESTDIR)$(PREFIX)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(PREFIX)/lib/libmuster.so"
	mkdir -p "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	@$(call describe_library,$(PREFIX)/lib,$(PREFIX)/include) >"$(DESTDIR)$(PREFIX)/lib/pkgconfig/muster.pc"

# The examples include the header as a game does.
build/lint/examples/%.ok: LINT_LANGUAGE += -Iclient/lib
