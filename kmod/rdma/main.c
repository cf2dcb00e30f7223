// SPDX-License-Identifier: GPL-2.0-only
/*
 * laws_rdma.ko is an ib_client that assigns counters to each RDMA device and hooks the functions of
 * its provider (its driver).
 */
#include <linux/module.h>

#include "core/watch.h"
#include "rdma/rdma.h"

static struct ib_client client;
static struct laws_rdma_stats *overflow_stats;

struct laws_rdma_stats *laws_rdma_device_stats(struct ib_device *device)
{
	return ib_get_client_data(device, &client) ?: overflow_stats;
}

static void assign_stats(struct ib_device *device, void *old_stats)
{
	ib_set_client_data(device, &client,
			   laws_rdma_stats_get(dev_name(&device->dev)) ?: overflow_stats);
}

static int add_device(struct ib_device *device)
{
	assign_stats(device, NULL);
	laws_rdma_hook_provider(device);
	return 0;
}

/*
 * There is no remove callback. A device's counters outlive it, and its hooks are removed when its
 * driver is unloaded.
 */
static struct ib_client client = {
	.name = "laws",
	.add = add_device,
	.rename = assign_stats,
	.no_kverbs_req = true,
};

static int __init laws_rdma_init(void)
{
	int err;

	overflow_stats = laws_rdma_stats_get(LAWS_OTHER_DEVICES);
	if (!overflow_stats)
		return -ENOMEM;
	err = laws_rdma_targets_init();
	if (err)
		return err;
	err = ib_register_client(&client);
	if (err)
		laws_rdma_targets_exit();
	else
		laws_extension_register(laws_rdma_hooks);
	return err;
}

static void __exit laws_rdma_exit(void)
{
	/*
	 * Detach the hooks first. They use the client's id, which another client may get once this
	 * one is unregistered.
	 */
	laws_extension_unregister();
	ib_unregister_client(&client);
	laws_rdma_targets_exit();
}

module_init(laws_rdma_init);
module_exit(laws_rdma_exit);

MODULE_DESCRIPTION("RDMA CPU time accounting for the laws module");
MODULE_LICENSE("GPL");
