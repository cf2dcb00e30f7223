// SPDX-License-Identifier: GPL-2.0-only
/*
 * This becomes laws_rdma.ko when the real one cannot be built, because DKMS installs all of a
 * package's modules or none. It refuses to load, and "laws doctor" knows it by its module field.
 */
#include <linux/module.h>

static int __init laws_rdma_init(void)
{
	pr_err("laws_rdma: RDMA support failed to build for this kernel; run \"laws doctor\"\n");
	return -EOPNOTSUPP;
}

module_init(laws_rdma_init);

MODULE_INFO(placeholder, "Y");
/* A host that loads only laws_rdma at boot must still get laws. */
MODULE_SOFTDEP("pre: laws");
MODULE_DESCRIPTION("Placeholder for RDMA CPU time accounting, which failed to build");
MODULE_LICENSE("GPL");
