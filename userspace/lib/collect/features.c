// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ethtool_netlink.h>
#include <linux/rtnetlink.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "collect/features.h"

/* IFLA_* attributes that older kernel headers lack. */
#define LINK_GRO_MAX_SIZE 58
#define LINK_TSO_MAX_SIZE 59
#define LINK_GSO_IPV4_MAX_SIZE 63

struct query {
	void (*decode)(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);
	const char *device;
	struct snapshot *snapshot;
};

void add_setting(struct snapshot *snapshot, const char *device, const char *name, const char *value)
{
	struct setting *setting;

	if (!*value)
		return;
	setting = PUSH(snapshot->settings, snapshot->nr_settings);
	APPEND(setting->name, "%s%s%s", device, *device ? " " : "", name);
	APPEND(setting->value, "%s", value);
}

static struct nlattr *find_nested(const struct nlattr *nest, int type)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), type) : NULL;
}

/* An ethtool bitset either lists only the bits that are set (NOMASK), or flags them in a list. */
static bool has_bit(const struct nlattr *set, const char *name)
{
	const struct nlattr *bits = find_nested(set, ETHTOOL_A_BITSET_BITS);
	int size = (int)strlen(name) + 1, left;
	struct nlattr *bit;

	if (!bits)
		return false;
	nla_for_each_nested(bit, bits, left) {
		const struct nlattr *text = find_nested(bit, ETHTOOL_A_BITSET_BIT_NAME);

		if (text && nla_len(text) == size && !memcmp(nla_data(text), name, size))
			return find_nested(set, ETHTOOL_A_BITSET_NOMASK) ||
			       find_nested(bit, ETHTOOL_A_BITSET_BIT_VALUE);
	}
	return false;
}

/* Each pair is the kernel's name for a feature, and the name that ethtool -K takes. */
void decode_features(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot)
{
	static const char *const wanted[][2] = {
		{ "rx-checksum", "rx-checksum" },
		{ "tx-checksum-ip-generic", "tx-checksum-ip-generic" },
		{ "tx-checksum-ipv4", "tx-checksum-ipv4" },
		{ "tx-scatter-gather", "sg" },
		{ "tx-tcp-segmentation", "tso" },
		{ "tx-generic-segmentation", "gso" },
		{ "rx-gro", "gro" },
		{ "rx-gro-hw", "rx-gro-hw" },
		{ "rx-lro", "lro" },
		{ "tls-hw-tx-offload", "tls-hw-tx-offload" },
		{ "tls-hw-rx-offload", "tls-hw-rx-offload" },
	};
	const struct nlattr *active, *changeable;

	if (!nlmsg_valid_hdr(reply, GENL_HDRLEN))
		return;
	active = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_ACTIVE);
	changeable = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_HW);
	for (size_t i = 0; active && i < ARRAY_SIZE(wanted); i++)
		add_setting(snapshot, device, wanted[i][1],
			    has_bit(active, wanted[i][0])     ? "on" :
			    has_bit(changeable, wanted[i][0]) ? "off" :
								"off [fixed]");
}

void decode_sizes(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot)
{
	static const struct {
		int type;
		const char *name;
	} wanted[] = {
		{ IFLA_MTU, "mtu" },
		{ IFLA_MAX_MTU, "maxmtu" },
		{ IFLA_GSO_MAX_SIZE, "gso_max_size" },
		{ LINK_GSO_IPV4_MAX_SIZE, "gso_ipv4_max_size" },
		{ LINK_TSO_MAX_SIZE, "tso_max_size" },
		{ LINK_GRO_MAX_SIZE, "gro_max_size" },
	};

	if (!nlmsg_valid_hdr(reply, sizeof(struct ifinfomsg)))
		return;
	for_each(limit, wanted, ARRAY_SIZE(wanted)) {
		struct nlattr *size = nlmsg_find_attr(reply, sizeof(struct ifinfomsg), limit->type);
		char value[16] = "";

		if (size && nla_len(size) == sizeof(uint32_t))
			APPEND(value, "%u", nla_get_u32(size));
		add_setting(snapshot, device, limit->name, value);
	}
}

static int on_reply(struct nl_msg *message, void *data)
{
	const struct query *query = data;

	query->decode(nlmsg_hdr(message), query->device, query->snapshot);
	return NL_OK;
}

static void send_query(struct nl_sock *sock, struct nl_msg *request, struct query query)
{
	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, on_reply, &query);
	if (nl_send_auto(sock, request) >= 0)
		nl_recvmsgs_default(sock);
	nlmsg_free(request);
}

static struct nl_msg *features_request(int family, unsigned int index)
{
	struct nl_msg *request = must(nlmsg_alloc());
	struct nlattr *header;

	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, ETHTOOL_MSG_FEATURES_GET,
		    ETHTOOL_GENL_VERSION);
	header = nla_nest_start(request, ETHTOOL_A_FEATURES_HEADER | NLA_F_NESTED);
	nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, index);
	nla_nest_end(request, header);
	return request;
}

static struct nl_msg *sizes_request(unsigned int index)
{
	struct nl_msg *request = must(nlmsg_alloc_simple(RTM_GETLINK, 0));

	nlmsg_append(request, &(struct ifinfomsg){ .ifi_index = (int)index },
		     sizeof(struct ifinfomsg), NLMSG_ALIGNTO);
	return request;
}

void read_features(struct snapshot *snapshot)
{
	struct nl_sock *generic = must(nl_socket_alloc()), *route = must(nl_socket_alloc());
	int family = genl_connect(generic) ?: genl_ctrl_resolve(generic, ETHTOOL_GENL_NAME);
	bool has_route = !nl_connect(route, NETLINK_ROUTE);

	nl_socket_disable_auto_ack(generic);
	nl_socket_disable_auto_ack(route);
	for_each(link, snapshot->links, snapshot->nr_links) {

		if (!link->index || link->spare)
			continue;
		if (has_route)
			send_query(route, sizes_request(link->index),
				   (struct query){ decode_sizes, link->name, snapshot });
		if (family >= 0)
			send_query(generic, features_request(family, link->index),
				   (struct query){ decode_features, link->name, snapshot });
	}
	nl_socket_free(generic);
	nl_socket_free(route);
}
