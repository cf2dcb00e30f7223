# SPDX-License-Identifier: GPL-2.0-only

obj-m := laws.o
laws-y := kmod/main.o
laws-y += $(addprefix kmod/core/, calibrate.o excluded.o ftrace.o gate.o hooks.o kretprobes.o \
				  ledger.o params.o rdma_stats.o status.o watch.o)
laws-y += $(addprefix kmod/owners/, accounts.o banks.o blocks.o gc.o owner_map.o owners.o \
				    packets.o rows.o)
laws-y += $(addprefix kmod/probes/, calls.o connections.o local_flows.o local_packets.o nics.o \
				    packets.o sched.o sockmap.o softirq.o tcp_read.o timers.o udp.o virt.o)
laws-y += $(addprefix kmod/probes/, callbacks.o interrupts.o workers.o xdp.o)
laws-y += $(addprefix kmod/netlink/, clients.o dump.o family.o requests.o)

# RDMA support is a separate module, so that laws.ko never depends on ib_core.
ifneq ($(CONFIG_INFINIBAND),)
obj-m += laws_rdma.o
laws_rdma-y := $(addprefix kmod/rdma/, main.o targets.o verbs.o deferred.o)

# kmod/build-modules sets LAWS_PLACEHOLDER and LAWS_OFED.
ifneq ($(LAWS_PLACEHOLDER),)
laws_rdma-y := kmod/rdma/placeholder.o
else ifneq ($(LAWS_OFED),)
# An OFED's structures must have the layout that they had in its own build. So its headers come
# before the kernel's, where ccflags-y cannot put them, and its compatibility header is read first.
ofed_objects := $(addprefix $(obj)/, $(laws_rdma-y))
$(ofed_objects): private NOSTDINC_FLAGS += -I$(LAWS_OFED)/include -I$(LAWS_OFED)/include/uapi
$(ofed_objects): private ccflags-y += \
	$(addprefix -include ,$(wildcard $(LAWS_OFED)/include/linux/compat-2.6.h))
KBUILD_EXTRA_SYMBOLS += $(LAWS_OFED)/Module.symvers
endif

# An in-kernel verbs client for the tests. It is never installed.
obj-$(LAWS_TESTS) += tests/kmod/laws_test_client.o
endif

ccflags-y := -I$(src)/kmod -I$(obj)/kmod/compat

# features.h records which of kmod/compat/tests compile against this kernel.
quiet_cmd_features = GEN     $@
      cmd_features = $(CONFIG_SHELL) $(src)/kmod/compat/detect $(src)/kmod/compat/tests \
		     $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
		     -DMODULE -DKBUILD_MODNAME='"laws"' -DKBUILD_BASENAME='"laws"' > $@

$(obj)/kmod/compat/features.h: $(src)/kmod/compat/detect \
			       $(wildcard $(src)/kmod/compat/tests/*.c) \
			       $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,features)

$(addprefix $(obj)/, $(laws-y) $(laws_rdma-y)): $(obj)/kmod/compat/features.h

targets += kmod/compat/features.h
clean-files := kmod/compat/features.h
