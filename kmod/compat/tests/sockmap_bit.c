// SPDX-License-Identifier: GPL-2.0-only
/* A bit of sk_user_data marks the sockets that are in a sockmap. */
#include <net/sock.h>

static inline unsigned long test(void)
{
	return SK_USER_DATA_PSOCK;
}
