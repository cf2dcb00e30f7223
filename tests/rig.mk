# SPDX-License-Identifier: GPL-2.0-only
# The long tests, which CI leaves out. Documentation/kernels.md describes them.

.PHONY: check-all torture fuzz

FUZZ_SECONDS ?= 600
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_TARGETS := $(FUZZERS:%=$(BUILD)/fuzz/%)

$(BUILD)/fuzzed/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(call say,CC)clang $(LAWS_CFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(BUILD)/fuzzed/testable.a: $(call testable,fuzzed/)
	$(ARCHIVE)

$(FUZZ_TARGETS): $(BUILD)/fuzz/%: $(BUILD)/fuzzed/tests/fuzz/%.o $(BUILD)/fuzzed/testable.a
	@mkdir -p $(@D)
	$(call say,LD)clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LAWS_LIBS)

check-all: deps-check-all ## run check, and the suites for the other kernels; TESTS=REGEX picks suites
	@PLAN=all tests/run '$(TESTS)'

torture: deps-torture ## build the debug kernel, and do the worst to the modules on it
	@PLAN=torture tests/run '$(TESTS)'

fuzz: deps-fuzz ## fuzz what laws parses, for FUZZ_SECONDS each; FUZZERS picks targets
	@$(MAKE) --no-print-directory $(FUZZ_TARGETS)
	@tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)
