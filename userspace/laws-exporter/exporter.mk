# SPDX-License-Identifier: GPL-2.0-only
# laws-exporter, the only program that links to libevent, and what Prometheus and Grafana need.

DATADIR ?= $(PREFIX)/share

EXPORTER_LIBRARIES := libevent
EXPORTER_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(EXPORTER_LIBRARIES)) $(LAWS_LIBS)
MONITORING := rules.yml rank-changes.promql would-gain.promql dashboard.json
HAVE_LIBEVENT := $(shell $(PKG_CONFIG) --exists $(EXPORTER_LIBRARIES) 2>/dev/null && echo yes)

.PHONY: without-exporter install-exporter uninstall-exporter

$(BUILD)/laws-exporter: $(call objects,laws-exporter) $(BUILD)/liblaws.a
	$(call say,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(EXPORTER_LIBS)

$(BUILD)/sanitized/laws-exporter: $(call objects,laws-exporter,sanitized/) \
		$(BUILD)/sanitized/liblaws.a
	$(call say,LD)$(CC) $(SANITIZE) -o $@ $^ $(EXPORTER_LIBS)

ifdef HAVE_LIBEVENT
programs: $(BUILD)/laws-exporter
unit-tests: $(BUILD)/sanitized/laws-exporter
install: install-exporter
else
programs: without-exporter
endif
uninstall: uninstall-exporter

without-exporter:
	@echo 'Not building laws-exporter: it needs the development files of $(EXPORTER_LIBRARIES).' >&2

install-exporter: $(BUILD)/laws-exporter
	install -D -m 755 $< '$(DESTDIR)$(SBINDIR)/laws-exporter'
	install -D -m 644 Documentation/laws-exporter.8 '$(DESTDIR)$(MANDIR)/man8/laws-exporter.8'
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/laws' $(MONITORING:%=tools/monitoring/%)

uninstall-exporter:
	rm -f '$(DESTDIR)$(SBINDIR)/laws-exporter' '$(DESTDIR)$(MANDIR)/man8/laws-exporter.8' \
		$(MONITORING:%='$(DESTDIR)$(DATADIR)/laws/%')
	[ ! -d '$(DESTDIR)$(DATADIR)/laws' ] || \
		rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DATADIR)/laws'
