// SPDX-License-Identifier: GPL-2.0-only
/* sendfile() uses the sendpage operation instead of sendmsg. */
#include <net/sock.h>

static inline bool test(struct proto *prot)
{
	return prot->sendpage;
}
