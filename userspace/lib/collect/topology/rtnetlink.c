// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "collect/topology/rtnetlink.h"

/* These must follow <net/if.h>. */
#include <linux/net_namespace.h>
#include <linux/rtnetlink.h>
#include <net/if_arp.h>
#include <netlink/attr.h>
#include <netlink/msg.h>

/* IFLA_* attributes that older kernel headers lack. */
#define LINK_PARENT_DEV_NAME 56
#define LINK_PARENT_DEV_BUS_NAME 57

/* A reply of one page holds over 100 ids. Ids beyond the largest here are not tried. */
#define IDS_IN_A_PAGE 100
#define MAX_TRIED_ID 32767

struct id_list {
	int *ids;
	size_t count;
};

struct port_list {
	int nsid;
	struct foreign_port *ports;
	size_t count;
};

struct nl_sock *rtnl_open(void)
{
	struct nl_sock *route = must(nl_socket_alloc());

	nl_socket_disable_auto_ack(route);
	if (!nl_connect(route, NETLINK_ROUTE))
		return route;
	nl_socket_free(route);
	return NULL;
}

void rtnl_close(struct nl_sock *route)
{
	nl_socket_free(route);
}

static void ask(struct nl_sock *route, struct nl_msg *request, nl_recvmsg_msg_cb_t on_reply,
		void *data)
{
	nl_socket_modify_cb(route, NL_CB_VALID, NL_CB_CUSTOM, on_reply, data);
	if (nl_send_auto(route, request) >= 0)
		nl_recvmsgs_default(route);
	nlmsg_free(request);
}

static int on_id(struct nl_msg *message, void *data)
{
	struct nlattr *id = nlmsg_find_attr(nlmsg_hdr(message), sizeof(struct rtgenmsg),
					    NETNSA_NSID);
	struct id_list *list = data;

	if (id && nla_len(id) == sizeof(int32_t))
		*PUSH(list->ids, list->count) = nla_get_s32(id);
	return NL_OK;
}

/* Asks for the id of one namespace or, if @fd is negative, for all ids. */
static struct id_list ask_for_ids(struct nl_sock *route, int fd)
{
	struct nl_msg *request = must(nlmsg_alloc_simple(RTM_GETNSID, fd < 0 ? NLM_F_DUMP : 0));
	struct id_list list = {};

	nlmsg_append(request, &(struct rtgenmsg){}, sizeof(struct rtgenmsg), NLMSG_ALIGNTO);
	if (fd >= 0)
		nla_put_u32(request, NETNSA_FD, fd);
	ask(route, request, on_id, &list);
	return list;
}

size_t rtnl_namespace_ids(struct nl_sock *route, int **ids)
{
	struct id_list list = ask_for_ids(route, -1);

	/* Some kernels, such as 6.12, end the list after one page. It is sorted, so try the rest. */
	while (list.count >= IDS_IN_A_PAGE && list.ids[list.count - 1] < MAX_TRIED_ID) {
		int next = list.ids[list.count - 1] + 1;

		*PUSH(list.ids, list.count) = next;
	}
	*ids = list.ids;
	return list.count;
}

int rtnl_namespace_id(struct nl_sock *route, int fd)
{
	struct id_list list = ask_for_ids(route, fd);
	int id = list.count ? *list.ids : -1;

	free(list.ids);
	return id;
}

static struct nlattr *link_attribute(struct nlmsghdr *reply, int type)
{
	return nlmsg_find_attr(reply, sizeof(struct ifinfomsg), type);
}

static void copy_text(char *text, size_t size, struct nlmsghdr *reply, int type)
{
	const struct nlattr *attribute = link_attribute(reply, type);

	if (attribute)
		nla_strlcpy(text, attribute, size);
}

/* Every virtual device has a kind, such as "veth". A port has none, even when it is in a bond. */
static bool is_physical(struct nlmsghdr *reply)
{
	const struct ifinfomsg *header = nlmsg_data(reply);
	const struct nlattr *info = link_attribute(reply, IFLA_LINKINFO);

	return header->ifi_type == ARPHRD_ETHER &&
	       !(info && nla_find(nla_data(info), nla_len(info), IFLA_INFO_KIND));
}

static int on_link(struct nl_msg *message, void *data)
{
	struct nlmsghdr *reply = nlmsg_hdr(message);
	struct rtnl_link_stats64 stats = {};
	struct port_list *list = data;
	struct foreign_port *port;

	if (!nlmsg_valid_hdr(reply, sizeof(struct ifinfomsg)) || !is_physical(reply) ||
	    !link_attribute(reply, IFLA_TARGET_NETNSID) ||
	    !nla_memcpy(&stats, link_attribute(reply, IFLA_STATS64), sizeof(stats)))
		return NL_OK;
	port = PUSH(list->ports, list->count);
	port->nsid = list->nsid;
	port->ifindex = ((struct ifinfomsg *)nlmsg_data(reply))->ifi_index;
	port->flow = (struct flow){ stats.rx_bytes, stats.tx_bytes, stats.rx_packets,
				    stats.tx_packets };
	copy_text(port->name, sizeof(port->name), reply, IFLA_IFNAME);
	copy_text(port->port_name, sizeof(port->port_name), reply, IFLA_PHYS_PORT_NAME);
	copy_text(port->bus, sizeof(port->bus), reply, LINK_PARENT_DEV_BUS_NAME);
	copy_text(port->device, sizeof(port->device), reply, LINK_PARENT_DEV_NAME);
	return NL_OK;
}

size_t rtnl_ports(struct nl_sock *route, int nsid, unsigned int ifindex,
		  struct foreign_port **ports)
{
	struct nl_msg *request = must(nlmsg_alloc_simple(RTM_GETLINK, ifindex ? 0 : NLM_F_DUMP));
	struct port_list list = { nsid };

	nlmsg_append(request, &(struct ifinfomsg){ .ifi_index = (int)ifindex },
		     sizeof(struct ifinfomsg), NLMSG_ALIGNTO);
	nla_put_s32(request, IFLA_TARGET_NETNSID, nsid);
	ask(route, request, on_link, &list);
	*ports = list.ports;
	return list.count;
}
