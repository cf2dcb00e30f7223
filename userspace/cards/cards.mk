# SPDX-License-Identifier: GPL-2.0-only
# The classes of cards. The programs have them built in; the installed files are for copying.

CARDDIR ?= $(PREFIX)/share/laws/cards
CARDS := $(wildcard userspace/cards/*.card)

.PHONY: install-cards uninstall-cards

install: install-cards
uninstall: uninstall-cards

install-cards:
	install -D -m 644 -t '$(DESTDIR)$(CARDDIR)' $(CARDS)

uninstall-cards:
	rm -f $(CARDS:userspace/cards/%='$(DESTDIR)$(CARDDIR)/%')
	rmdir '$(DESTDIR)$(CARDDIR)' 2>/dev/null || true
