/* SPDX-License-Identifier: GPL-2.0-only */
/* A bare client of the module's netlink family. It shares no code with the real one. */
#ifndef LAWS_NETLINK_CLIENT_H
#define LAWS_NETLINK_CLIENT_H

#include <errno.h>
#include <linux/genetlink.h>
#include <linux/netlink.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/laws.h"
#include "workload.h"

#define MAX_PAYLOAD 256

#define EVERY_DETAIL (LAWS_DETAIL_HOST | LAWS_DETAIL_RDMA | LAWS_DETAIL_OWNERS)

struct client {
	int fd, family;
	/* If set, it is given the attributes of each reply. */
	void (*on_reply)(struct client *client, char *attributes, long size);
};

static inline struct nlattr *attribute_at(char *at, const char *end)
{
	struct nlattr *attr = (struct nlattr *)at;

	return at + NLA_HDRLEN <= end && attr->nla_len >= NLA_HDRLEN ? attr : NULL;
}

#define for_each_attribute(attr, start, size)                                      \
	for (struct nlattr * (attr) = attribute_at(start, (start) + (size)); attr; \
	     (attr) = attribute_at((char *)(attr) + NLA_ALIGN((attr)->nla_len), (start) + (size)))

static inline char *payload_of(struct nlattr *attr)
{
	return (char *)attr + NLA_HDRLEN;
}

static inline int size_of(const struct nlattr *attr)
{
	return attr->nla_len - NLA_HDRLEN;
}

static inline int type_of(const struct nlattr *attr)
{
	return attr->nla_type & NLA_TYPE_MASK;
}

static inline uint64_t number_of(struct nlattr *attr)
{
	uint64_t value = 0;

	memcpy(&value, payload_of(attr), size_of(attr) < 8 ? size_of(attr) : 8);
	return value;
}

static inline const char *name_of(int error)
{
	return error ? strerrorname_np(error) : "OK";
}

/* A negative @size truncates the generic header by that much. Returns 0 or an errno. */
static inline int post(struct client *client, int command, int flags, const void *payload, int size)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		char payload[MAX_PAYLOAD];
	} request = { { NLMSG_LENGTH(GENL_HDRLEN + size), client->family,
			NLM_F_REQUEST | NLM_F_ACK | flags },
		      { command, LAWS_GENL_VERSION } };

	if (size > 0)
		memcpy(request.payload, payload, size);
	return send(client->fd, &request, request.header.nlmsg_len, 0) < 0 ? errno : 0;
}

/* Reads up to the end of an answer, and returns its errno. */
static inline int collect(struct client *client, int flags)
{
	static __thread uint64_t reply[4096];

	for (;;) {
		long left = recv(client->fd, reply, sizeof(reply), flags);

		if (left < 0)
			return errno;
		for (struct nlmsghdr *m = (struct nlmsghdr *)reply; NLMSG_OK(m, left);
		     m = NLMSG_NEXT(m, left)) {
			if (m->nlmsg_type == NLMSG_ERROR || m->nlmsg_type == NLMSG_DONE)
				return -*(int *)NLMSG_DATA(m);
			if (client->on_reply)
				client->on_reply(client, (char *)NLMSG_DATA(m) + GENL_HDRLEN,
						 (long)NLMSG_PAYLOAD(m, GENL_HDRLEN));
		}
	}
}

static inline int ask(struct client *client, int command, int flags, const void *payload, int size)
{
	return post(client, command, flags, payload, size) ?: collect(client, 0);
}

static inline int watch_with(struct client *client, int length, int type, uint32_t value)
{
	struct {
		struct nlattr header;
		uint32_t value;
	} attr = { { length, type }, value };

	return ask(client, LAWS_CMD_WATCH, 0, &attr, sizeof(attr));
}

static inline int watch(struct client *client, uint32_t detail)
{
	return watch_with(client, NLA_HDRLEN + sizeof(detail), LAWS_A_DETAIL, detail);
}

static inline int dump(struct client *client)
{
	return ask(client, LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0);
}

static inline void take_family(struct client *client, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size)
		if (type_of(attr) == CTRL_ATTR_FAMILY_ID)
			client->family = (int)number_of(attr);
}

/* The family id stays 0 if the module does not answer. */
static inline int find_family(struct client *client)
{
	struct client control = { client->fd, GENL_ID_CTRL, take_family };
	struct {
		struct nlattr header;
		char name[8];
	} lookup = { { NLA_HDRLEN + sizeof(LAWS_GENL_NAME), CTRL_ATTR_FAMILY_NAME },
		     LAWS_GENL_NAME };
	int error = ask(&control, CTRL_CMD_GETFAMILY, 0, &lookup, sizeof(lookup));

	client->family = error ? 0 : control.family;
	return error;
}

static inline struct client open_client(void)
{
	struct client client = { CHECK(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC)) };

	find_family(&client);
	return client;
}

static inline struct client must_open_client(void)
{
	struct client client = open_client();

	if (!client.family)
		errx(1, "the module is not loaded");
	return client;
}

#endif /* LAWS_NETLINK_CLIENT_H */
