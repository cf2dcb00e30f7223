// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends the module well-formed and malformed netlink requests, and prints for each the name of
 * the errno that came back, or OK. With "counters" it prints every cumulative number of one dump
 * instead, each after the path that names it. It shares no code with the real client.
 */
#include <errno.h>
#include <linux/genetlink.h>
#include <linux/netlink.h>
#include <stdint.h>

#include "uapi/laws.h"
#include "workload.h"

static int family = GENL_ID_CTRL, printing;

static union {
	struct nlmsghdr header;
	char bytes[65536];
} reply;

static int open_socket(void)
{
	return CHECK(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC));
}

/* A negative @size cuts that much off the generic header. */
static void post(int fd, int command, int flags, const void *payload, int size)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		char payload[64];
	} request = { { NLMSG_LENGTH(GENL_HDRLEN + size), family,
			NLM_F_REQUEST | NLM_F_ACK | flags },
		      { command, LAWS_GENL_VERSION } };

	if (size > 0)
		memcpy(request.payload, payload, size);
	CHECK(send(fd, &request, request.header.nlmsg_len, 0));
}

static void find_family(struct nlmsghdr *message)
{
	char *at = (char *)NLMSG_DATA(message) + GENL_HDRLEN;

	while (((struct nlattr *)at)->nla_type != CTRL_ATTR_FAMILY_ID)
		at += NLA_ALIGN(((struct nlattr *)at)->nla_len);
	family = *(uint16_t *)(at + NLA_HDRLEN);
}

/* Rows are named by their first u32: a CPU's number, a state's id or a device's. */
static void print_numbers(const char *parent, char *at, long left)
{
	char path[128];
	int length = snprintf(path, sizeof(path), "%s", parent);

	for (struct nlattr *attr; left >= NLA_HDRLEN; at += NLA_ALIGN(attr->nla_len)) {
		int type, size;
		uint64_t value = 0;

		attr = (struct nlattr *)at;
		left -= NLA_ALIGN(attr->nla_len);
		type = attr->nla_type & NLA_TYPE_MASK;
		size = attr->nla_len - NLA_HDRLEN;
		memcpy(&value, at + NLA_HDRLEN, size < 8 ? size : 8);

		if (attr->nla_type & NLA_F_NESTED) {
			char *nest;

			CHECK(asprintf(&nest, "%s/%d", type == LAWS_A_RDMA_DEVICE ? "rdma" : path,
				       type));
			print_numbers(nest, at + NLA_HDRLEN, size);
			free(nest);
		} else if (size == 4 && !path[length] && (*parent || type == LAWS_A_CPU)) {
			snprintf(path + length, sizeof(path) - length, "#%u", (unsigned int)value);
		} else if (size == 8) {
			printf("%s/%d %llu\n", path, type, (unsigned long long)value);
		}
	}
}

static const char *ask(int fd, int command, int flags, const void *payload, int size)
{
	post(fd, command, flags, payload, size);
	for (;;) {
		long left = CHECK(recv(fd, &reply, sizeof(reply), 0));

		for (struct nlmsghdr *m = &reply.header; NLMSG_OK(m, left);
		     m = NLMSG_NEXT(m, left)) {
			int error = *(int *)NLMSG_DATA(m);

			if (m->nlmsg_type == NLMSG_ERROR || m->nlmsg_type == NLMSG_DONE)
				return error ? strerrorname_np(-error) : "OK";
			if (m->nlmsg_type == GENL_ID_CTRL)
				find_family(m);
			else if (printing)
				print_numbers("", (char *)NLMSG_DATA(m) + GENL_HDRLEN,
					      (long)NLMSG_PAYLOAD(m, GENL_HDRLEN));
		}
	}
}

static const char *watch_with(int fd, int length, int type, uint32_t value)
{
	struct {
		struct nlattr header;
		uint32_t value;
	} attr = { { length, type }, value };

	return ask(fd, LAWS_CMD_WATCH, 0, &attr, sizeof(attr));
}

static void fill_watches(void)
{
	const char *result;
	int held = 0;

	while (!strcmp(result = ask(open_socket(), LAWS_CMD_WATCH, 0, NULL, 0), "OK") && held < 500)
		held++;
	printf("watches_held=%d\none_watch_more=%s\n", held, result);
}

int main(int argc, char **argv)
{
	struct {
		struct nlattr header;
		char name[8];
	} lookup = { { NLA_HDRLEN + sizeof(LAWS_GENL_NAME), CTRL_ATTR_FAMILY_NAME },
		     LAWS_GENL_NAME };
	int fd = open_socket();

	if (strcmp(ask(fd, CTRL_CMD_GETFAMILY, 0, &lookup, sizeof(lookup)), "OK") != 0)
		errx(1, "the module is not loaded");

	printing = argc > 1;
	if (printing)
		return strcmp(ask(fd, LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0), "OK") != 0;

	printf("info=%s\n", ask(fd, LAWS_CMD_GET_INFO, 0, NULL, 0));
	printf("counters=%s\n", ask(fd, LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0));
	printf("unwatch_without_watch=%s\n", ask(fd, LAWS_CMD_UNWATCH, 0, NULL, 0));
	printf("unknown_command=%s\n", ask(fd, 200, 0, NULL, 0));
	printf("counters_without_dump=%s\n", ask(fd, LAWS_CMD_GET_COUNTERS, 0, NULL, 0));
	printf("short_header=%s\n", ask(fd, LAWS_CMD_WATCH, 0, NULL, -2));
	printf("short_attribute=%s\n", watch_with(fd, 6, LAWS_A_DETAIL, 1));
	printf("overlong_attribute=%s\n", watch_with(fd, 4000, LAWS_A_DETAIL, 1));
	printf("unknown_attribute=%s\n", watch_with(fd, 8, 99, 1));
	printf("unknown_detail=%s\n", watch_with(fd, 8, LAWS_A_DETAIL, 0x80000000));
	printf("watch=%s\n", watch_with(fd, 8, LAWS_A_DETAIL, LAWS_DETAIL_HOST));
	printf("watch_again=%s\n", ask(fd, LAWS_CMD_WATCH, 0, NULL, 0));
	fill_watches();

	/* Leave with a dump unread and every watch held. */
	post(fd, LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0);
	return 0;
}
