// SPDX-License-Identifier: GPL-2.0-only
/*
 * raw-frames DEVICE COUNT
 *
 * Sends full Ethernet frames through a packet socket, as a program with its own network stack would.
 */
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>

#include "../workload.h"

int main(int argc, char **argv)
{
	static char payload[ETH_DATA_LEN];
	struct sockaddr_ll to = { AF_PACKET, htons(ETH_P_802_EX1), .sll_halen = ETH_ALEN,
				  .sll_addr = { 2 } };
	long count = number_arg(argc, argv, 2, 0), sent = 0;
	int fd;

	if (argc != 3 || !(to.sll_ifindex = (int)if_nametoindex(argv[1])))
		errx(2, "usage: raw-frames DEVICE COUNT");
	fd = CHECK(socket(AF_PACKET, SOCK_DGRAM, 0));
	while (count--)
		sent += CHECK(sendto(fd, payload, sizeof(payload), 0, (struct sockaddr *)&to,
				     sizeof(to)));
	printf("tx=%ld\n", sent);
	return 0;
}
