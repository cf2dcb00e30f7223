// SPDX-License-Identifier: GPL-2.0-only
/*
 * laws.ko accounts for the CPU time of networking and of applications. This file only starts and
 * stops its parts. Start reading at core/ledger.h; Documentation/module.md has an overview.
 */
#include <linux/module.h>

#include "core/params.h"
#include "core/rdma_stats.h"
#include "core/watch.h"
#include "netlink/family.h"
#include "netlink/requests.h"
#include "probes/nics.h"

static int __init laws_init(void)
{
	int err = laws_params_check() ?: laws_nics_init();

	if (err)
		return err;
	err = laws_watch_init();
	if (err)
		goto exit_nics;
	err = laws_requests_init();
	if (err)
		goto exit_watch;
	err = laws_netlink_init();
	if (!err)
		return 0;

	laws_requests_exit();
exit_watch:
	laws_watch_exit();
exit_nics:
	laws_nics_exit();
	return err;
}

/*
 * The order matters: first refuse new requests, then stop the thread that serves them, and only
 * then detach the hooks, so that nothing can attach them again.
 */
static void __exit laws_exit(void)
{
	laws_netlink_exit();
	laws_requests_exit();
	laws_watch_exit();
	laws_nics_exit();
	laws_rdma_stats_exit();
}

module_init(laws_init);
module_exit(laws_exit);

MODULE_DESCRIPTION("Per-byte CPU time accounting for networking and applications");
MODULE_LICENSE("GPL");
