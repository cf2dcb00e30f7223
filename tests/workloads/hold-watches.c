// SPDX-License-Identifier: GPL-2.0-only
/*
 * hold-watches
 *
 * Starts watches until the module refuses one, prints their number, and holds them until it is killed.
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
