# SPDX-License-Identifier: GPL-2.0-only
# laws-rdma, the only program that links to the verbs libraries, and its tests.

RDMA_LIBRARIES := libibverbs librdmacm
RDMA_LIBS = -pthread -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(RDMA_LIBRARIES)) $(LAWS_LIBS)
RDMA_CHECK_SOURCES := $(wildcard tests/rdma/*.c)
HAVE_RDMA := $(shell $(PKG_CONFIG) --exists $(RDMA_LIBRARIES) 2>/dev/null && echo yes)

.PHONY: without-rdma install-rdma uninstall-rdma check-rdma bench-rdma

$(BUILD)/laws-rdma: $(call objects,laws-rdma) $(BUILD)/liblaws.a
	$(call say,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(RDMA_LIBS)

$(BUILD)/tests/workloads/rdma-check: $(filter-out %/main.o,$(call objects,laws-rdma)) \
		$(RDMA_CHECK_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/liblaws.a
	@mkdir -p $(@D)
	$(call say,LD)$(CC) $(CFLAGS) -o $@ $^ -Wl,--wrap=ibv_reg_mr $(RDMA_LIBS)

$(BUILD)/sanitized/laws-rdma: $(call objects,laws-rdma,sanitized/) \
		$(BUILD)/sanitized/liblaws.a
	$(call say,LD)$(CC) $(SANITIZE) -o $@ $^ $(RDMA_LIBS)

# The verbs libraries are optional: without them, everything but laws-rdma is built.
ifdef HAVE_RDMA
programs: $(BUILD)/laws-rdma
workloads: $(BUILD)/tests/workloads/rdma-check
unit-tests: $(BUILD)/sanitized/laws-rdma
install: install-rdma
else
programs: without-rdma
endif
uninstall: uninstall-rdma

without-rdma:
	@echo 'Not building laws-rdma: it needs the development files of $(RDMA_LIBRARIES).' >&2

install-rdma: $(BUILD)/laws-rdma
	install -D -m 755 $< '$(DESTDIR)$(SBINDIR)/laws-rdma'
	install -D -m 644 Documentation/laws-rdma.8 '$(DESTDIR)$(MANDIR)/man8/laws-rdma.8'

uninstall-rdma:
	rm -f '$(DESTDIR)$(SBINDIR)/laws-rdma' '$(DESTDIR)$(MANDIR)/man8/laws-rdma.8'

check-rdma: deps-check ## laws-rdma's tests at full length, on both kernels
	@PLAN=rdma tests/run adapter-full

bench-rdma: deps-check ## laws-rdma against perftest and its own predictions, in a guest
	@tools/bench/rdma
