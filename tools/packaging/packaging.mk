# SPDX-License-Identifier: GPL-2.0-only
# Units, completions, the manual, and packages. Documentation/install.md describes them.

UNITDIR ?= $(PREFIX)/lib/systemd/system
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
DOCDIR ?= $(PREFIX)/share/doc/laws
DKMSDIR ?= /usr/src/laws-$(VERSION)

PACKAGING := tools/packaging
PACKAGES := $(BUILD)/packages
UNITS := laws-exporter.service laws-record.service
COMPLETED := laws laws-exporter laws-rdma
MANUAL := $(wildcard Documentation/*.md Documentation/*.png)

# $(call fill,TEMPLATE,FILE)
fill = sed 's|@SBINDIR@|$(SBINDIR)|; s|@VERSION@|$(VERSION)|' $1 | install -D -m 644 /dev/stdin $2

.PHONY: install-support uninstall-support install-dkms dist deb rpm check-packages

install: install-support
uninstall: uninstall-support

install-support:
	for unit in $(UNITS); do \
		$(call fill,$(PACKAGING)/systemd/$$unit.in,'$(DESTDIR)$(UNITDIR)'/$$unit) || exit; done
	install -D -m 644 $(PACKAGING)/systemd/laws.preset '$(DESTDIR)$(UNITDIR)-preset/80-laws.preset'
	install -D -m 644 $(PACKAGING)/completions/laws.bash '$(DESTDIR)$(BASHDIR)/laws'
	for name in $(filter laws-%,$(COMPLETED)); do ln -sf laws '$(DESTDIR)$(BASHDIR)'/$$name; done
	install -D -m 644 $(PACKAGING)/completions/laws.zsh '$(DESTDIR)$(ZSHDIR)/_laws'
	install -D -m 644 -t '$(DESTDIR)$(DOCDIR)' $(MANUAL)
	install -D -m 644 -t '$(DESTDIR)$(DOCDIR)/examples' $(PACKAGING)/kubernetes/*

uninstall-support:
	rm -f $(UNITS:%='$(DESTDIR)$(UNITDIR)/%') $(COMPLETED:%='$(DESTDIR)$(BASHDIR)/%') \
		'$(DESTDIR)$(UNITDIR)-preset/80-laws.preset' '$(DESTDIR)$(ZSHDIR)/_laws' \
		$(MANUAL:Documentation/%='$(DESTDIR)$(DOCDIR)/%') \
		$(patsubst $(PACKAGING)/kubernetes/%,'$(DESTDIR)$(DOCDIR)/examples/%', \
			$(wildcard $(PACKAGING)/kubernetes/*))
	rmdir '$(DESTDIR)$(DOCDIR)/examples' '$(DESTDIR)$(DOCDIR)' 2>/dev/null || true

# For the packages.
install-dkms:
	$(call module_sources,kmod) | while read -r file; do \
		install -D -m "$$([ -x $$file ] && echo 755 || echo 644)" $$file \
			'$(DESTDIR)$(DKMSDIR)'/$$file || exit; done
	$(call fill,$(PACKAGING)/dkms.conf.in,'$(DESTDIR)$(DKMSDIR)/dkms.conf')

dist: ## make the source tarball, in build/packages/
	@$(PACKAGING)/build dist $(VERSION) $(PACKAGES)

deb: deps-deb dist ## make the Debian packages laws, laws-dkms and laws-rdma there
	@$(PACKAGING)/build deb $(VERSION) $(PACKAGES)

rpm: deps-rpm dist ## make the RPMs there; they have never been installed
	@$(PACKAGING)/build rpm $(VERSION) $(PACKAGES)

check-packages: deps-packages ## as root: build, install, boot and purge the packages in a clean Debian
	@tests/packages/suite.sh
