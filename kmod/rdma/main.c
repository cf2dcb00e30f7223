// SPDX-License-Identifier: GPL-2.0-only
/* laws_rdma.ko: an ib client that gives each device a row and has its provider hooked. */
#include <linux/module.h>

#include "core/watch.h"
#include "rdma/rdma.h"

static struct ib_client client;
static struct laws_device *others;

struct laws_device *laws_rdma_row(struct ib_device *device)
{
	return ib_get_client_data(device, &client) ?: others;
}

static void assign_row(struct ib_device *device, void *old_row)
{
	ib_set_client_data(device, &client, laws_device_row(dev_name(&device->dev)) ?: others);
}

static int add_device(struct ib_device *device)
{
	assign_row(device, NULL);
	laws_rdma_hook_provider(device);
	return 0;
}

/* A device that goes leaves nothing to undo: its row stays, and its hooks go with its driver. */
static struct ib_client client = {
	.name = "laws",
	.add = add_device,
	.rename = assign_row,
	.no_kverbs_req = true,
};

static int __init laws_rdma_init(void)
{
	int err;

	others = laws_device_row(LAWS_OTHER_DEVICES);
	if (!others)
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
	/* Hooks use the client's id, which another client may get once it is unregistered. */
	laws_extension_unregister();
	ib_unregister_client(&client);
	laws_rdma_targets_exit();
}

module_init(laws_rdma_init);
module_exit(laws_rdma_exit);

MODULE_DESCRIPTION("Adds the RDMA core to the ledger of the laws module");
MODULE_LICENSE("GPL");
