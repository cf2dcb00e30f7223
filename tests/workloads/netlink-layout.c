// SPDX-License-Identifier: GPL-2.0-only
/*
 * netlink-layout COMMAND...
 *
 * Watches while COMMAND runs. Then prints the type and size of every attribute in the module's
 * replies, the id, name and class of every state, and the result of each request.
 */
#include <sys/wait.h>

#include "netlink_client.h"

/* @parent is 0 at the top of a message. */
static bool is_nest(int parent, int type)
{
	if (parent)
		return parent == LAWS_A_RDMA_DEVICE && type == LAWS_A_RDMA_COUNTERS;
	return type == LAWS_A_STATE || type == LAWS_A_HOOK || type == LAWS_A_COUNTERS ||
	       type == LAWS_A_RDMA_DEVICE || type == LAWS_A_ROW;
}

static bool is_string(int parent, int type)
{
	return (parent == LAWS_A_STATE && type == LAWS_A_STATE_NAME) ||
	       (parent == LAWS_A_HOOK && type == LAWS_A_HOOK_NAME) ||
	       (parent == LAWS_A_RDMA_DEVICE && type == LAWS_A_RDMA_NAME) ||
	       (parent == LAWS_A_ROW && type == LAWS_A_ROW_NAME);
}

static struct nlattr *find(int type, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size)
		if (type_of(attr) == type)
			return attr;
	return NULL;
}

static void print_layout(const char *path, int parent, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size) {
		int type = type_of(attr);
		char inner[32];

		/* Padding is type 1 at every level, and depends on the architecture. */
		if (type == LAWS_A_PAD)
			continue;
		snprintf(inner, sizeof(inner), "%s.%d", path, type);
		if (is_nest(parent, type))
			print_layout(inner, parent ? -1 : type, payload_of(attr), size_of(attr));
		else if (is_string(parent, type))
			printf("%s %d:string\n", path, type);
		else
			printf("%s %d:%d\n", path, type, size_of(attr));
	}
}

static void print_state(char *attributes, long size)
{
	struct nlattr *id = find(LAWS_A_STATE_ID, attributes, size);
	struct nlattr *name = find(LAWS_A_STATE_NAME, attributes, size);
	struct nlattr *class = find(LAWS_A_STATE_CLASS, attributes, size);

	if (id && name && class)
		printf("state %d=%s,class%d\n", (int)number_of(id), payload_of(name),
		       (int)number_of(class));
}

static void on_info(struct client *client, char *attributes, long size)
{
	print_layout("info", 0, attributes, size);
	for_each_attribute(attr, attributes, size)
		if (type_of(attr) == LAWS_A_STATE)
			print_state(payload_of(attr), size_of(attr));
}

/* A row leaves out whatever is zero, so only its description has a fixed layout. */
static void on_counters(struct client *client, char *attributes, long size)
{
	struct nlattr *row = find(LAWS_A_ROW, attributes, size);

	if (row)
		print_layout("row", LAWS_A_ROW, payload_of(row), size_of(row));
	else if (find(LAWS_A_CPU, attributes, size))
		print_layout("cpu", 0, attributes, size);
	else if (find(LAWS_A_EPOCH, attributes, size))
		print_layout("host", 0, attributes, size);
	else
		print_layout("other", 0, attributes, size);
}

static void run_command(char **command)
{
	int status;

	fflush(stdout);
	if (!CHECK(fork())) {
		execvp(*command, command);
		err(1, "%s", *command);
	}
	if (wait(&status) < 0 || status)
		errx(1, "the command failed");
}

int main(int argc, char **argv)
{
	struct client client = must_open_client();

	if (argc < 2)
		errx(2, "name a command");
	printf("request unknown_detail=%s\n", name_of(watch(&client, 1U << 31)));
	printf("request bare_watch=%s\n", name_of(ask(&client, LAWS_CMD_WATCH, 0, NULL, 0)));
	printf("request watch=%s\n", name_of(watch(&client, EVERY_DETAIL)));
	run_command(argv + 1);
	client.on_reply = on_info;
	printf("request get_info=%s\n", name_of(ask(&client, LAWS_CMD_GET_INFO, 0, NULL, 0)));
	client.on_reply = on_counters;
	printf("request get_counters=%s\n", name_of(dump(&client)));
	printf("request unwatch=%s\n", name_of(ask(&client, LAWS_CMD_UNWATCH, 0, NULL, 0)));
	return 0;
}
