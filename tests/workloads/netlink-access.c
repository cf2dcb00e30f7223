// SPDX-License-Identifier: GPL-2.0-only
/*
 * netlink-access [FAMILY|watched]
 *
 * Sends each command to the family with this number, and prints the answers and how many replies
 * came with them. With no argument it prints the number, which not every caller could look up.
 * With "watched" it prints how long the hooks have been attached since the module was loaded.
 */
#include "netlink_client.h"

static int replies;

static void count_reply(struct client *client, char *attributes, long size)
{
	replies++;
}

static void print_watched(struct client *client, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size)
		if (type_of(attr) == LAWS_A_WATCHED_NS && !replies)
			printf("watched_ns=%lu\n", number_of(attr));
	replies++;
}

int main(int argc, char **argv)
{
	struct client client = argc > 1 ? open_client() : must_open_client();

	if (argc < 2)
		return printf("%d\n", client.family) < 0;
	if (!strcmp(argv[1], "watched")) {
		client.on_reply = print_watched;
		return dump(&client);
	}
	client.family = (int)number_arg(argc, argv, 1, 0);
	client.on_reply = count_reply;
	printf("watch=%s\n", name_of(watch(&client, EVERY_DETAIL)));
	printf("info=%s\n", name_of(ask(&client, LAWS_CMD_GET_INFO, 0, NULL, 0)));
	printf("counters=%s\n", name_of(dump(&client)));
	printf("unwatch=%s\n", name_of(ask(&client, LAWS_CMD_UNWATCH, 0, NULL, 0)));
	printf("replies=%d\n", replies);
	return 0;
}
