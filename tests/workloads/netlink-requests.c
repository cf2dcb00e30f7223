// SPDX-License-Identifier: GPL-2.0-only
/*
 * netlink-requests [counters|flood]
 *
 * Sends the module valid and malformed requests, and prints OK or the errno name for each.
 *
 *   counters  instead prints every cumulative value of one dump, each after its attribute path
 *   flood     instead requests watches until one is refused, and then GET_INFO, without waiting
 */
#include "netlink_client.h"

/* Rows are named by their first u32: a CPU's number, a state's id or a device's. */
static void print_numbers(const char *parent, char *at, long left)
{
	char path[128];
	int length = snprintf(path, sizeof(path), "%s", parent);

	for_each_attribute(attr, at, left) {
		int type = type_of(attr), size = size_of(attr);
		uint64_t value = number_of(attr);

		if (attr->nla_type & NLA_F_NESTED) {
			char *nest;

			CHECK(asprintf(&nest, "%s/%d", type == LAWS_A_RDMA_DEVICE ? "rdma" : path,
				       type));
			print_numbers(nest, payload_of(attr), size);
			free(nest);
		} else if (size == 4 && !path[length] && (*parent || type == LAWS_A_CPU)) {
			snprintf(path + length, sizeof(path) - length, "#%u", (unsigned int)value);
		} else if (size == 8) {
			printf("%s/%d %llu\n", path, type, (unsigned long long)value);
		}
	}
}

static void print_reply(struct client *client, char *attributes, long size)
{
	print_numbers("", attributes, size);
}

static void show(const char *request, int error)
{
	printf("%s=%s\n", request, name_of(error));
}

static void fill_watches(void)
{
	int error, held = -1;

	do {
		struct client client = must_open_client();

		error = ask(&client, LAWS_CMD_WATCH, 0, NULL, 0);
	} while (++held < 500 && !error);
	printf("watches_held=%d\n", held);
	show("one_watch_more", error);
}

static int flood(struct client *client)
{
	int error, queued = -1;

	do
		error = post(client, LAWS_CMD_WATCH, 0, NULL, 0) ?: collect(client, MSG_DONTWAIT);
	while (++queued < 5000 && error == EAGAIN);
	printf("queued=%d\n", queued);
	show("one_request_more", error);
	show("info", post(client, LAWS_CMD_GET_INFO, 0, NULL, 0) ?: collect(client, MSG_DONTWAIT));
	return 0;
}

int main(int argc, char **argv)
{
	struct client client = must_open_client(), *c = &client;

	if (argc > 1 && !strcmp(argv[1], "flood"))
		return flood(c);
	if (argc > 1) {
		client.on_reply = print_reply;
		return dump(c) != 0;
	}

	show("info", ask(c, LAWS_CMD_GET_INFO, 0, NULL, 0));
	show("counters", dump(c));
	show("unwatch_without_watch", ask(c, LAWS_CMD_UNWATCH, 0, NULL, 0));
	show("unknown_command", ask(c, 200, 0, NULL, 0));
	show("counters_without_dump", ask(c, LAWS_CMD_GET_COUNTERS, 0, NULL, 0));
	show("short_header", ask(c, LAWS_CMD_WATCH, 0, NULL, -2));
	show("short_attribute", watch_with(c, 6, LAWS_A_DETAIL, 1));
	show("overlong_attribute", watch_with(c, 4000, LAWS_A_DETAIL, 1));
	show("unknown_attribute", watch_with(c, 8, 99, 1));
	show("unknown_detail", watch(c, 0x80000000));
	show("watch", watch(c, LAWS_DETAIL_HOST));
	show("watch_again", ask(c, LAWS_CMD_WATCH, 0, NULL, 0));
	fill_watches();

	/* Leave with a dump unread and every watch held. */
	return post(c, LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0) != 0;
}
