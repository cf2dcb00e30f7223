# SPDX-License-Identifier: GPL-2.0-only
# Targets for developers. Each installs what it lacks.

.PHONY: demo check check-long bench lint format workloads unit-tests

# Unit tests, and the laws that the host's tests run, are built with sanitizers.
SANITIZE := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c tests/unit/*/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
# These are linked beside the others, so that one folder is on the guests' PATH.
PACKET_WORKLOADS := $(patsubst tests/workloads/packets/%.c,$(BUILD)/tests/workloads/%, \
		$(wildcard tests/workloads/packets/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

$(BUILD)/sanitized/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(LAWS_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/sanitized/liblaws.a: $(call objects,lib,sanitized/)
	$(ARCHIVE)

# A test links the library and whatever it uses of the programs.
testable = $(filter-out %/main.o,$(foreach folder,lib laws laws-exporter laws-rdma, \
		$(call objects,$(folder),$1)))

$(BUILD)/sanitized/testable.a: $(call testable,sanitized/)
	$(ARCHIVE)

$(BUILD)/sanitized/laws: $(call objects,laws,sanitized/) $(BUILD)/sanitized/liblaws.a
	$(call say,LD)$(CC) $(SANITIZE) -o $@ $^ $(LAWS_LIBS)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/sanitized/%.o $(BUILD)/sanitized/tests/lib/shuffle.o \
		$(BUILD)/sanitized/testable.a
	@mkdir -p $(@D)
	$(call say,LD)$(CC) $(SANITIZE) -o $@ $^ $(LAWS_LIBS) -lcmocka \
		-Wl,--wrap=_cmocka_run_group_tests

$(WORKLOADS): %: %.o
$(PACKET_WORKLOADS): $(BUILD)/tests/workloads/%: $(BUILD)/tests/workloads/packets/%.o
$(WORKLOADS) $(PACKET_WORKLOADS):
	$(call say,LD)$(CC) $(CFLAGS) -o $@ $< -pthread -Wl,--as-needed $(LAWS_LIBS) -libverbs -luring

$(TEST_TOOLS): %: %.o $(BUILD)/liblaws.a
	$(call say,LD)$(CC) $(CFLAGS) -o $@ $^ $(LAWS_LIBS)

workloads: $(WORKLOADS) $(PACKET_WORKLOADS) $(TEST_TOOLS)
unit-tests: $(UNIT_TESTS) $(BUILD)/sanitized/laws

# This is a separate target because make expands a whole recipe, pkg-config included, before running
# it.
deps-%:
	@tools/deps $*

demo: deps-demo ## boot a guest, load nginx and show three different decisions
	@tools/guest/demo

check: deps-check ## run the tests in their short form; TESTS=REGEX picks suites
	@tests/run '$(TESTS)'

check-long: deps-check ## the same at full length, and all of them on both 6.1 and 6.12
	@PLAN=long tests/run '$(TESTS)'

bench: deps-bench ## measure what the hooks cost, in a guest
	@tools/bench/hooks
	@tools/bench/windows
	@tools/bench/sampler
	@tools/bench/sockets
	@tools/bench/size
	@tools/bench/recording
	@tools/bench/fleet

lint: deps-lint ## check formatting, and run the linters and type checks
	@tools/lint $(LAWS_CFLAGS)

format: ## format the C sources
	git ls-files -co --exclude-standard '*.[ch]' | xargs clang-format -i
