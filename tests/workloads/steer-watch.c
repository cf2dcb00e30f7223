// SPDX-License-Identifier: GPL-2.0-only
/*
 * steer-watch
 *
 * Sends the module one request for each line of input, all on one socket, and prints a line for each.
 *
 *   watch DETAIL, standby, unwatch, dump  print OK or the errno's name
 *   costs                                 prints the host's STANDBY_NS and INTERRUPTS
 *   watches                               prints the number of watches
 */
#include "netlink_client.h"

static void print_numbers(struct client *client, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size)
		if (type_of(attr) == LAWS_A_STANDBY_NS || type_of(attr) == LAWS_A_INTERRUPTS ||
		    type_of(attr) == LAWS_A_WATCHES)
			printf("%llu ", (unsigned long long)number_of(attr));
}

static int obey(struct client client, const char *line)
{
	if (!strncmp(line, "watch ", 6))
		return watch(&client, strtoul(line + 6, NULL, 0));
	if (!strcmp(line, "standby\n"))
		return ask(&client, LAWS_CMD_STANDBY, 0, NULL, 0);
	if (!strcmp(line, "unwatch\n"))
		return ask(&client, LAWS_CMD_UNWATCH, 0, NULL, 0);
	if (!strcmp(line, "dump\n"))
		return dump(&client);
	client.on_reply = print_numbers;
	if (!strcmp(line, "watches\n"))
		return ask(&client, LAWS_CMD_GET_INFO, 0, NULL, 0);
	if (strcmp(line, "costs\n") != 0)
		errx(2, "see the top of steer-watch.c for the requests");
	return dump(&client);
}

int main(void)
{
	struct client client = must_open_client();
	char line[64];

	while (fgets(line, sizeof(line), stdin)) {
		printf("%s\n", name_of(obey(client, line)));
		fflush(stdout);
	}
	return 0;
}
