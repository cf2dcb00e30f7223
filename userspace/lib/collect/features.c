// SPDX-License-Identifier: GPL-2.0-only
#include <net/if.h>

/* These must follow <net/if.h>. */
#include <linux/ethtool_netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <math.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "collect/features.h"
#include "collect/links.h"
#include "util/format.h"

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

struct feature_flags decode_feature(struct nlmsghdr *reply, const char *name)
{
	return (struct feature_flags){
		has_bit(nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_HW), name),
		has_bit(nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_WANTED), name),
		has_bit(nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_ACTIVE), name),
	};
}

/* Each pair is the kernel's name for a feature, and the name that ethtool -K takes. */
void decode_features(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot)
{
	static const char *const wanted[][2] = {
		{ "rx-checksum", "rx-checksum" },
		{ "tx-checksum-ip-generic", "tx-checksum-ip-generic" },
		{ "tx-checksum-ipv4", "tx-checksum-ipv4" },
		{ "tx-checksum-ipv6", "tx-checksum-ipv6" },
		{ "tx-scatter-gather", "sg" },
		{ "tx-tcp-segmentation", "tso" },
		{ "tx-tcp6-segmentation", "tx-tcp6-segmentation" },
		{ "tx-udp_tnl-segmentation", "tx-udp_tnl-segmentation" },
		{ "tx-udp_tnl-csum-segmentation", "tx-udp_tnl-csum-segmentation" },
		{ "tx-gre-segmentation", "tx-gre-segmentation" },
		{ "tx-ipxip4-segmentation", "tx-ipxip4-segmentation" },
		{ "tx-ipxip6-segmentation", "tx-ipxip6-segmentation" },
		{ "tx-udp-segmentation", "tx-udp-segmentation" },
		{ "tx-generic-segmentation", "gso" },
		{ "rx-gro", "gro" },
		{ "rx-gro-hw", "rx-gro-hw" },
		{ "rx-lro", "lro" },
		{ "tls-hw-tx-offload", "tls-hw-tx-offload" },
		{ "tls-hw-rx-offload", "tls-hw-rx-offload" },
		{ "esp-hw-offload", "esp-hw-offload" },
	};
	const struct link_sample *link = find_link(snapshot, device);
	const struct nlattr *active, *changeable, *requested;
	/* A stacked device loses a feature while the devices below it lack it. */
	bool is_stacked = link && link->kind && link->kind != NETDEV_SYNTHETIC;

	if (!nlmsg_valid_hdr(reply, GENL_HDRLEN))
		return;
	active = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_ACTIVE);
	changeable = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_HW);
	requested = nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_FEATURES_WANTED);
	for (size_t i = 0; active && i < ARRAY_SIZE(wanted); i++) {
		const char *name = wanted[i][0];
		/* A driver may keep merging off, as mlx5 does under XDP. */
		bool is_held = is_stacked || !strcmp(name, "rx-gro-hw") || !strcmp(name, "rx-lro");

		add_setting(snapshot, device, wanted[i][1],
			    has_bit(active, name)		? "on" :
			    is_held && has_bit(requested, name) ? "off [requested on]" :
			    has_bit(changeable, name)		? "off" :
								  "off [fixed]");
	}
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
		{ LINK_GRO_IPV4_MAX_SIZE, "gro_ipv4_max_size" },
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

bool ethtool_ioctl(int fd, const char *device, void *command)
{
	struct ifreq request = { .ifr_data = command };

	APPEND(request.ifr_name, "%s", device);
	return ioctl(fd, SIOCETHTOOL, &request) >= 0;
}

double ethtool_speed(const char *device)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ethtool_cmd settings = { ETHTOOL_GSET };
	bool known = ethtool_ioctl(fd, device, &settings);

	if (fd >= 0)
		close(fd);
	return known ? stated_speed(ethtool_cmd_speed(&settings)) : NAN;
}

void feature_reader_open(struct feature_reader *r)
{
	r->generic = must(nl_socket_alloc());
	r->route = must(nl_socket_alloc());
	r->family = genl_connect(r->generic) ?: genl_ctrl_resolve(r->generic, ETHTOOL_GENL_NAME);
	r->has_route = !nl_connect(r->route, NETLINK_ROUTE);
	nl_socket_disable_auto_ack(r->generic);
	nl_socket_disable_auto_ack(r->route);
}

void feature_reader_close(struct feature_reader *r)
{
	nl_socket_free(r->generic);
	nl_socket_free(r->route);
}

/* An adaptive delay is not recorded, because some drivers report its value of the moment. */
static void add_coalescing(int fd, const char *device, const char *name, struct snapshot *snapshot)
{
	struct ethtool_coalesce delays = { ETHTOOL_GCOALESCE };

	if (ethtool_ioctl(fd, name, &delays))
		add_setting(snapshot, device, "rx-usecs",
			    delays.use_adaptive_rx_coalesce ?
				    "adaptive" :
				    format_whole(delays.rx_coalesce_usecs).text);
}

void feature_reader_add(struct feature_reader *r, const struct link_sample *link, const char *name,
			unsigned int ifindex, struct snapshot *snapshot)
{
	struct ethtool_drvinfo info = { ETHTOOL_GDRVINFO };

	if (ethtool_ioctl(nl_socket_get_fd(r->route), name, &info))
		add_setting(snapshot, link->name, "driver", info.driver);
	add_coalescing(nl_socket_get_fd(r->route), link->name, name, snapshot);
	if (r->has_route)
		send_query(r->route, sizes_request(ifindex),
			   (struct query){ decode_sizes, link->name, snapshot });
	if (r->family >= 0)
		send_query(r->generic, features_request(r->family, ifindex),
			   (struct query){ decode_features, link->name, snapshot });
}
