// SPDX-License-Identifier: GPL-2.0-only
/* sendfile() has a path of its own, beside sendmsg. */
#include <net/sock.h>

static inline bool test(struct proto *prot)
{
	return prot->sendpage;
}
