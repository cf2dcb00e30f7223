# SPDX-License-Identifier: GPL-2.0-only
# "make help" lists the targets. Kbuild describes the module.

VERSION := 0.1.0

PREFIX ?= /usr/local
SBINDIR ?= $(PREFIX)/sbin
MANDIR ?= $(PREFIX)/share/man
INCLUDEDIR ?= $(PREFIX)/include
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
MODULES ?= yes

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

LIBRARIES := libnl-genl-3.0 json-c smartcols ncursesw sqlite3 libkmod libelf
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wundef -Wvla \
	    -Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
LAWS_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DLAWS_VERSION='"$(VERSION)"' -Iuserspace/lib -Iuserspace \
	      -iquote kmod $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))) \
	      $(WARNINGS)
LAWS_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm -pthread

# $(call objects,FOLDER[,VARIANT/]) lists the objects of a folder under userspace/.
objects = $(patsubst %.c,$(BUILD)/$2%.o,$(sort $(shell find userspace/$1 -name '*.c')))
ARCHIVE = $(call say,AR)rm -f $@ && $(AR) qcs $@ $^

# The release that KDIR builds for; empty if there are no headers there.
KRELEASE := $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		'$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)
ifeq ($(MODULES),no)
KRELEASE :=
endif
KBUILD := $(BUILD)/kmod/$(KRELEASE)
MODDIR ?= /lib/modules/$(or $(KRELEASE),$(shell uname -r))/extra

say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf "  %-7s %s\n" $1 $@;))
NO_HEADERS = there are no kernel headers in $(KDIR).\nInstall them (Debian: apt install \
	     linux-headers-$$(uname -r); Fedora: dnf install kernel-devel), or set KDIR.

.PHONY: all programs module module-if-possible libraries install uninstall clean help
.DELETE_ON_ERROR:

all: programs module-if-possible ## build the programs and, if there are kernel headers, the modules

programs: $(BUILD)/laws ## build laws and laws-rdma alone

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo 'laws needs pkg-config and the development files of $(LIBRARIES).'; \
		echo 'On Debian, "tools/deps build" installs them; elsewhere it lists them.'; \
		exit 1; } >&2

# From an archive, the linker takes only what a program uses.
$(BUILD)/liblaws.a: $(call objects,lib)
	$(ARCHIVE)

$(BUILD)/laws: $(call objects,laws) $(BUILD)/liblaws.a
	$(call say,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LAWS_LIBS)

$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(LAWS_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The assembler embeds these, so the compiler does not list them.
$(addsuffix userspace/lib/output/html/page.o,$(BUILD)/ $(BUILD)/sanitized/): \
	$(wildcard userspace/lib/output/html/assets/*)
$(addsuffix userspace/lib/offloads/card_file.o,$(BUILD)/ $(BUILD)/sanitized/): \
	$(wildcard userspace/cards/*.card)

module_sources = find Kbuild $1 -name features.h -o -name '*.mod.c' -o \
		 \( -name Kbuild -o -name detect -o -name build-modules -o -name '*.[ch]' \) -print

# Kbuild writes beside its sources, so each kernel gets a tree of links to them. Two builds of
# a kernel can have the same release, so the tree also remembers whose it is.
module: ## build laws.ko and laws_rdma.ko for KDIR, into build/kmod/RELEASE/
ifeq ($(KRELEASE),)
	@printf "Cannot build laws.ko: $(NO_HEADERS)\n" >&2; exit 1
else
	@[ ! -L $(KBUILD)/.kernel ] || [ $(KBUILD)/.kernel -ef '$(KDIR)' ] || rm -r $(KBUILD)
	@mkdir -p $(KBUILD)
	@ln -sfn '$(abspath $(KDIR))' $(KBUILD)/.kernel
	@find $(KBUILD) -xtype l -delete
	@$(call module_sources,kmod tests/kmod) | \
		while read -r file; do [ -L $(KBUILD)/$$file ] || { \
			mkdir -p $(KBUILD)/$$(dirname $$file) && \
			ln -sr $$file $(KBUILD)/$$file; } || exit; done
	@kmod/build-modules $(KRELEASE) \
		$(MAKE) --no-print-directory -C '$(KDIR)' M='$(abspath $(KBUILD))' modules
endif

# Headers that the user named must be there; the running kernel's may be absent.
ifeq ($(MODULES),no)
module-if-possible:
else ifneq ($(KRELEASE)$(filter-out file,$(origin KDIR)),)
module-if-possible: module
else
module-if-possible: | programs
	@printf "Built $(BUILD)/laws, but not laws.ko: $(NO_HEADERS)\n" >&2
endif

DEPMOD = $(if $(DESTDIR),,PATH=$$PATH:/usr/sbin:/sbin depmod $(KRELEASE))

install: all ## install under DESTDIR and PREFIX; loads nothing
	install -D -m 755 $(BUILD)/laws '$(DESTDIR)$(SBINDIR)/laws'
	install -D -m 644 Documentation/laws.8 '$(DESTDIR)$(MANDIR)/man8/laws.8'
	install -D -m 644 kmod/uapi/laws.h '$(DESTDIR)$(INCLUDEDIR)/laws/laws.h'
ifneq ($(KRELEASE),)
	install -D -m 644 -t '$(DESTDIR)$(MODDIR)' $(KBUILD)/laws*.ko
	$(DEPMOD)
endif

uninstall: ## remove what install put there
	rm -f '$(DESTDIR)$(SBINDIR)/laws' '$(DESTDIR)$(MANDIR)/man8/laws.8' \
		'$(DESTDIR)$(INCLUDEDIR)/laws/laws.h'
	[ ! -d '$(DESTDIR)$(INCLUDEDIR)/laws' ] || rmdir '$(DESTDIR)$(INCLUDEDIR)/laws'
ifneq ($(wildcard $(DESTDIR)$(MODDIR)/laws.ko),)
	rm -f '$(DESTDIR)$(MODDIR)/laws.ko' '$(DESTDIR)$(MODDIR)/laws_rdma.ko'
	rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(MODDIR)'
	$(DEPMOD)
endif

clean: ## remove everything that was built
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile $(FRAGMENTS) | expand -t 16

# tests.mk comes first, since the others' rules use its variables.
FRAGMENTS := tests/tests.mk \
	     $(sort $(filter-out tests/tests.mk,$(wildcard tests/*.mk tools/*/*.mk userspace/*/*.mk)))
include $(FRAGMENTS)

-include $(shell find $(BUILD) -path $(BUILD)/kmod -prune -o -name '*.d' -print 2>/dev/null)
