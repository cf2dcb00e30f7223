// SPDX-License-Identifier: GPL-2.0-only
/*
 * hold-watches
 *
 * Takes watches until the module refuses one, prints how many it has, and keeps them.
 */
#include "netlink_client.h"

int main(void)
{
	int held = 0;

	for (; held <= LAWS_MAX_WATCHES; held++) {
		struct client client = must_open_client();

		if (watch(&client, LAWS_DETAIL_HOST))
			break;
	}
	printf("held=%d\n", held);
	fflush(stdout);
	return pause();
}
