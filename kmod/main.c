// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "core/params.h"
#include "core/rdma_stats.h"
#include "core/watch.h"
#include "netlink/family.h"
#include "netlink/requests.h"

static int __init laws_init(void)
{
	int err = laws_params_check() ?: laws_watch_init();

	if (err)
		return err;
	err = laws_requests_init();
	if (err)
		goto exit_watch;
	err = laws_netlink_init();
	if (!err)
		return 0;

	laws_requests_exit();
exit_watch:
	laws_watch_exit();
	return err;
}

static void __exit laws_exit(void)
{
	laws_netlink_exit();
	laws_requests_exit();
	laws_watch_exit();
	laws_devices_exit();
}

module_init(laws_init);
module_exit(laws_exit);

MODULE_DESCRIPTION("Accounts for the CPU time that networking and applications cost per byte");
MODULE_LICENSE("GPL");
