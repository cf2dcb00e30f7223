# SPDX-License-Identifier: GPL-2.0-only

obj-m := laws.o
laws-y := $(addprefix kmod/, main.o params.o netlink.o dump.o requests.o watch.o status.o hooks.o \
			     ftrace.o calibrate.o ledger.o tasks.o tcp.o readers.o conn.o softirq.o \
			     packets.o flows.o timers.o virt.o owners.o claims.o accounts.o rows.o \
			     sweep.o devices.o)

# A module of its own, so that laws.ko never depends on ib_core.
ifneq ($(CONFIG_INFINIBAND),)
obj-m += laws_rdma.o
laws_rdma-y := $(addprefix kmod/rdma/, main.o targets.o verbs.o deferred.o)

# The tests' verbs client, which is never installed.
obj-$(LAWS_TESTS) += tests/kmod/laws_test_client.o
endif

ccflags-y := -I$(obj)/kmod/compat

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
