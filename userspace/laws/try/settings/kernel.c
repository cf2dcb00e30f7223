// SPDX-License-Identifier: GPL-2.0-only
#include "laws/try/settings/kernel.h"

/* These must follow <net/if.h>. */
#include <errno.h>
#include <fcntl.h>
#include <linux/ethtool_netlink.h>
#include <linux/rtnetlink.h>
#include <netlink/genl/genl.h>
#include <sys/param.h>
#include <unistd.h>

#include "collect/links.h"
#include "collect/sysfs.h"
#include "util/format.h"

#define FLOW_TABLE "/proc/sys/net/core/rps_sock_flow_entries"
#define ROUTE_FLUSH "/proc/sys/net/ipv4/route/flush"

static const struct attribute {
	enum item_kind kind;
	const char *name;
	int type;
} attributes[] = {
	{ ITEM_SIZE, "gro_max_size", LINK_GRO_MAX_SIZE },
	{ ITEM_SIZE, "tso_max_size", LINK_TSO_MAX_SIZE },
	{ ITEM_SIZE, "gso_ipv4_max_size", LINK_GSO_IPV4_MAX_SIZE },
	{ ITEM_SIZE, "gro_ipv4_max_size", LINK_GRO_IPV4_MAX_SIZE },
	{ ITEM_COALESCING, "rx-usecs", ETHTOOL_A_COALESCE_RX_USECS },
	{ ITEM_COALESCING, "tx-usecs", ETHTOOL_A_COALESCE_TX_USECS },
	{ ITEM_COALESCING, "adaptive-rx", ETHTOOL_A_COALESCE_USE_ADAPTIVE_RX },
	{ ITEM_COALESCING, "adaptive-tx", ETHTOOL_A_COALESCE_USE_ADAPTIVE_TX },
};

struct exchange {
	struct kernel *kernel;
	struct nl_msg *reply;
	int error;
	bool done;
};

/* Returns 0, which no attribute has, for an unknown name. */
static int attribute_of(const struct item *item)
{
	const struct attribute *found = FIND(a, attributes, ARRAY_SIZE(attributes),
					     a->kind == item->kind && !strcmp(a->name, item->name));

	return found ? found->type : 0;
}

static void ask_for_explanations(struct nl_sock *sock)
{
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &(int){ 1 }, sizeof(int));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &(int){ 1 }, sizeof(int));
	nl_socket_enable_auto_ack(sock);
}

static struct feature_reader *sockets_of(struct kernel *k)
{
	if (!k->open) {
		feature_reader_open(&k->sockets);
		ask_for_explanations(k->sockets.generic);
		ask_for_explanations(k->sockets.route);
	}
	k->open = true;
	return &k->sockets;
}

void kernel_close(struct kernel *k)
{
	if (k->open)
		feature_reader_close(&k->sockets);
	k->open = false;
}

static int on_reply(struct nl_msg *message, void *data)
{
	struct exchange *e = data;

	nlmsg_free(e->reply);
	nlmsg_get(e->reply = message);
	return NL_OK;
}

static int on_ack(struct nl_msg *message, void *data)
{
	((struct exchange *)data)->done = true;
	return NL_STOP;
}

static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *data)
{
	struct nlmsghdr *header = (struct nlmsghdr *)((char *)error - NLMSG_HDRLEN);
	struct nlattr *text = header->nlmsg_flags & NLM_F_ACK_TLVS ?
				      nlmsg_find_attr(header, sizeof(*error), NLMSGERR_ATTR_MSG) :
				      NULL;
	struct exchange *e = data;

	if (text)
		nla_strlcpy(e->kernel->explanation, text, sizeof(e->kernel->explanation));
	e->error = -error->error;
	e->done = true;
	return NL_STOP;
}

/* Frees @request. If @reply is not NULL and this succeeds, the caller frees the reply. */
static int transact(struct kernel *k, struct nl_sock *sock, struct nl_msg *request,
		    struct nl_msg **reply)
{
	struct exchange e = { k };
	int result = nl_send_auto(sock, request);

	nlmsg_free(request);
	*k->explanation = '\0';
	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, on_reply, &e);
	nl_socket_modify_cb(sock, NL_CB_ACK, NL_CB_CUSTOM, on_ack, &e);
	nl_socket_modify_err_cb(sock, NL_CB_CUSTOM, on_error, &e);
	while (result >= 0 && !e.done)
		result = nl_recvmsgs_default(sock);
	if (!e.done || (!e.error && reply && !e.reply)) {
		APPEND(k->explanation, "netlink: %s", nl_geterror(result));
		kernel_close(k);
		e.error = EIO;
	}
	if (e.error || !reply)
		nlmsg_free(e.reply);
	else
		*reply = e.reply;
	return e.error;
}

/* Every ethtool message has its header in the same attribute. */
static struct nl_msg *ethtool_request(struct kernel *k, uint8_t command, unsigned int ifindex)
{
	struct nl_msg *request = must(nlmsg_alloc());
	struct nlattr *header;

	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, sockets_of(k)->family, 0, 0, command,
		    ETHTOOL_GENL_VERSION);
	header = nla_nest_start(request, ETHTOOL_A_FEATURES_HEADER | NLA_F_NESTED);
	nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, ifindex);
	nla_nest_end(request, header);
	return request;
}

static int send_ethtool(struct kernel *k, struct nl_msg *request, struct nl_msg **reply)
{
	if (sockets_of(k)->family >= 0)
		return transact(k, k->sockets.generic, request, reply);
	nlmsg_free(request);
	return EPROTONOSUPPORT;
}

static struct nl_msg *link_request(int type, unsigned int ifindex)
{
	struct nl_msg *request = must(nlmsg_alloc_simple(type, 0));

	nlmsg_append(request, &(struct ifinfomsg){ .ifi_index = (int)ifindex },
		     sizeof(struct ifinfomsg), NLMSG_ALIGNTO);
	return request;
}

static int get_link(struct kernel *k, unsigned int ifindex, struct nl_msg **reply)
{
	return transact(k, sockets_of(k)->route, link_request(RTM_GETLINK, ifindex), reply);
}

static int find_number(struct nl_msg *reply, int header_size, int type, uint32_t *value)
{
	struct nlattr *found = type ? nlmsg_find_attr(nlmsg_hdr(reply), header_size, type) : NULL;

	if (!found)
		return EOPNOTSUPP;
	*value = nla_len(found) == sizeof(uint32_t) ? nla_get_u32(found) : nla_get_u8(found);
	return 0;
}

int kernel_read_device(struct kernel *k, unsigned int ifindex, struct device_state *state)
{
	struct nl_msg *reply;
	struct nlattr *name;
	uint32_t carrier = 0;
	int err = get_link(k, ifindex, &reply);

	*state = (struct device_state){};
	if (err)
		return err;
	name = nlmsg_find_attr(nlmsg_hdr(reply), sizeof(struct ifinfomsg), IFLA_IFNAME);
	if (name)
		nla_strlcpy(state->name, name, sizeof(state->name));
	find_number(reply, sizeof(struct ifinfomsg), IFLA_CARRIER, &carrier);
	find_number(reply, sizeof(struct ifinfomsg), IFLA_CARRIER_CHANGES, &state->carrier_changes);
	state->has_carrier = carrier;
	nlmsg_free(reply);
	return 0;
}

int kernel_read_feature(struct kernel *k, unsigned int ifindex, const char *name,
			struct feature_flags *flags)
{
	struct nl_msg *reply;
	int err = send_ethtool(k, ethtool_request(k, ETHTOOL_MSG_FEATURES_GET, ifindex), &reply);

	*flags = (struct feature_flags){};
	if (err)
		return err;
	*flags = decode_feature(nlmsg_hdr(reply), name);
	nlmsg_free(reply);
	return 0;
}

static int read_attribute(struct kernel *k, const struct item *item, uint32_t *value)
{
	bool is_size = item->kind == ITEM_SIZE;
	struct nl_msg *reply;
	int err = is_size ?
			  get_link(k, item->ifindex, &reply) :
			  send_ethtool(k,
				       ethtool_request(k, ETHTOOL_MSG_COALESCE_GET, item->ifindex),
				       &reply);

	if (err)
		return err;
	err = find_number(reply, is_size ? sizeof(struct ifinfomsg) : GENL_HDRLEN,
			  attribute_of(item), value);
	nlmsg_free(reply);
	return err;
}

/* The device may have been renamed, so its folder is looked up each time. */
static int find_file(struct kernel *k, const struct item *item, struct sentence *path)
{
	struct device_state device;
	int err;

	*path = format_text(FLOW_TABLE);
	if (item->kind == ITEM_FLOW_TABLE)
		return 0;
	err = kernel_read_device(k, item->ifindex, &device);
	if (err)
		return err;
	*path = format_text(NETDEV "/queues/%s/rps_flow_cnt", "", device.name, item->name);
	if (path_exists("%s", path->text))
		return 0;
	return path_exists(NETDEV "/queues/rx-0", "", device.name) ? ENODEV : ENOENT;
}

static int read_file(struct kernel *k, const struct item *item, uint32_t *value)
{
	struct sentence path;
	uint64_t number = 0;
	int err = find_file(k, item, &path);

	if (!err && !read_number(&number, "%s", path.text))
		err = ENOENT;
	*value = (uint32_t)number;
	return err;
}

int kernel_read(struct kernel *k, const struct item *item, uint32_t *value)
{
	struct feature_flags flags;
	int err;

	*value = 0;
	if (item->kind == ITEM_QUEUE || item->kind == ITEM_FLOW_TABLE)
		return read_file(k, item, value);
	if (item->kind != ITEM_FEATURE)
		return read_attribute(k, item, value);
	err = kernel_read_feature(k, item->ifindex, item->name, &flags);
	*value = (flags.requested ? REQUESTED : 0) | (flags.active ? ACTIVE : 0);
	return err;
}

static int write_features(struct kernel *k, const struct assignment *list, size_t count)
{
	struct nl_msg *request = ethtool_request(k, ETHTOOL_MSG_FEATURES_SET, list->item->ifindex);
	struct nlattr *set = nla_nest_start(request, ETHTOOL_A_FEATURES_WANTED | NLA_F_NESTED);
	struct nlattr *bits = nla_nest_start(request, ETHTOOL_A_BITSET_BITS | NLA_F_NESTED);

	for_each(a, list, count) {
		struct nlattr *bit = nla_nest_start(request,
						    ETHTOOL_A_BITSET_BITS_BIT | NLA_F_NESTED);

		nla_put_string(request, ETHTOOL_A_BITSET_BIT_NAME, a->item->name);
		if (a->value & REQUESTED)
			nla_put_flag(request, ETHTOOL_A_BITSET_BIT_VALUE);
		nla_nest_end(request, bit);
	}
	nla_nest_end(request, bits);
	nla_nest_end(request, set);
	return send_ethtool(k, request, NULL);
}

static int write_attributes(struct kernel *k, const struct assignment *list, size_t count)
{
	bool is_size = list->item->kind == ITEM_SIZE;
	struct nl_msg *request = is_size ? link_request(RTM_SETLINK, list->item->ifindex) :
					   ethtool_request(k, ETHTOOL_MSG_COALESCE_SET,
							   list->item->ifindex);

	for_each(a, list, count)
		nla_put_u32(request, attribute_of(a->item), a->value);
	return is_size ? transact(k, sockets_of(k)->route, request, NULL) :
			 send_ethtool(k, request, NULL);
}

static int write_number(const char *path, uint32_t value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err = fd < 0 || dprintf(fd, "%u\n", value) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	return err;
}

int kernel_write(struct kernel *k, const struct assignment *list, size_t count)
{
	struct sentence path;
	int err = 0;

	*k->explanation = '\0';
	if (!count)
		return 0;
	if (list->item->kind == ITEM_FEATURE)
		return write_features(k, list, count);
	if (list->item->kind == ITEM_SIZE || list->item->kind == ITEM_COALESCING)
		return write_attributes(k, list, count);
	for_each(a, list, count)
		err = err ?: find_file(k, a->item, &path) ?: write_number(path.text, a->value);
	return err;
}

/* A socket copies the limit when it looks its route up, which a flush makes it do again. */
int kernel_refresh_connections(const struct item *item)
{
	return strcmp(item->name, "gso_ipv4_max_size") ? 0 : write_number(ROUTE_FLUSH, 1);
}

bool kernel_can_refresh_connections(void)
{
	return !access(ROUTE_FLUSH, W_OK);
}

/* Netlink has no request for this. A driver that cannot answer has no settings for each queue. */
bool kernel_queues_differ(struct kernel *k, const char *device, size_t nr_queues)
{
	struct ethtool_coalesce first = {};

	for (size_t queue = 0; queue < MIN(nr_queues, MAX_NUM_QUEUE); queue++) {
		union {
			struct ethtool_per_queue_op op;
			char space[sizeof(struct ethtool_per_queue_op) + sizeof(first)];
		} request = { { ETHTOOL_PERQUEUE, ETHTOOL_GCOALESCE } };
		const char *answer = request.space + sizeof(request.op);

		request.op.queue_mask[queue / 32] = 1U << queue % 32;
		if (!ethtool_ioctl(nl_socket_get_fd(sockets_of(k)->route), device, &request))
			return false;
		if (!queue)
			memcpy(&first, answer, sizeof(first));
		if (memcmp(&first, answer, sizeof(first)) != 0)
			return true;
	}
	return false;
}
