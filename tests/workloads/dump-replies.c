// SPDX-License-Identifier: GPL-2.0-only
/*
 * dump-replies
 *
 * Writes the module's raw netlink replies for two readings a second apart, as a seed for fuzzing.
 */
#include "netlink_client.h"

static void write_message(struct client *client, char *attributes, long size)
{
	fwrite(attributes - NLMSG_LENGTH(GENL_HDRLEN), NLMSG_SPACE(GENL_HDRLEN + size), 1, stdout);
}

int main(void)
{
	struct client client = must_open_client();
	int error = watch(&client, EVERY_DETAIL);

	client.on_reply = write_message;
	for (int i = 0; i < 2 && !error; i++) {
		sleep(1);
		error = dump(&client) ?: ask(&client, LAWS_CMD_GET_INFO, 0, NULL, 0);
	}
	if (error)
		errx(1, "a request failed with %s", name_of(error));
	return fclose(stdout) != 0;
}
