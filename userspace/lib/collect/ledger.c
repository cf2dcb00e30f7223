// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <netlink/netlink.h>
#include <string.h>
#include <unistd.h>

#include "collect/decode.h"
#include "collect/ledger.h"

struct exchange {
	enum laws_cmd command;
	bool (*decode)(struct nlmsghdr *message, struct snapshot *snapshot);
	struct snapshot *snapshot;
	uint64_t *attach_ns; /* or NULL */
	bool done, malformed;
	int refusal; /* the kernel's errno, which libnl would fold into a code of its own */
};

static int on_reply(struct nl_msg *message, void *data)
{
	struct nlattr *cost = nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN, LAWS_A_ATTACH_NS);
	struct exchange *exchange = data;

	if (cost && exchange->attach_ns)
		*exchange->attach_ns = nla_get_u64(cost);
	if (!exchange->decode || !exchange->decode(nlmsg_hdr(message), exchange->snapshot))
		exchange->malformed = true;
	return NL_OK;
}

static int on_ack(struct nl_msg *message, void *data)
{
	((struct exchange *)data)->done = true;
	return NL_STOP;
}

/* A dump that fails part of the way through says so in its last message. */
static int on_dump_end(struct nl_msg *message, void *data)
{
	struct nlmsghdr *header = nlmsg_hdr(message);

	if (nlmsg_datalen(header) >= (int)sizeof(int))
		((struct exchange *)data)->refusal = -*(int *)nlmsg_data(header);
	return on_ack(message, data);
}

static int on_refusal(struct sockaddr_nl *peer, struct nlmsgerr *refusal, void *data)
{
	((struct exchange *)data)->refusal = -refusal->error;
	return on_ack(NULL, data);
}

static enum status no_module(struct error *error)
{
	if (!access("/sys/module/laws", F_OK))
		return fail(
			error, STATUS_NO_MODULE,
			"the laws module is loaded, but answers only in the host's network namespace; run laws on the host, or in a container with the host's network. 'laws doctor' checks the rest");
	return fail(
		error, STATUS_NO_MODULE,
		"the laws kernel module is not loaded; load it with 'sudo modprobe laws', or get an estimate without it from 'sudo laws --no-module'. If it will not load, 'laws doctor' says why");
}

static enum status explain_refusal(int refusal, struct error *error)
{
	if (refusal == EPERM || refusal == EACCES)
		return fail(
			error, STATUS_NOT_PERMITTED,
			"not permitted: the module answers only administrators (CAP_NET_ADMIN, in the host's own user and pid namespaces); run laws with sudo on the host");
	if (refusal == EUSERS)
		return fail(
			error, STATUS_FAILED,
			"%d programs are watching already, which is the limit; stop one of them",
			LAWS_MAX_WATCHES);
	return fail(error, STATUS_FAILED,
		    "the module refused a request: %s; try again, and see dmesg",
		    strerror(refusal));
}

static int send_request(struct ledger *ledger, int family, enum laws_cmd command)
{
	struct nl_msg *message = must(nlmsg_alloc());
	int err;

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0,
		    command == LAWS_CMD_GET_COUNTERS ? NLM_F_DUMP : 0, command, LAWS_GENL_VERSION);
	if (command == LAWS_CMD_WATCH)
		nla_put_u32(message, LAWS_A_DETAIL,
			    LAWS_DETAIL_HOST | LAWS_DETAIL_RDMA |
				    (ledger->owners ? LAWS_DETAIL_OWNERS : 0));
	err = nl_send_auto(ledger->sock, message);
	nlmsg_free(message);
	return err;
}

/* The family is looked up every time: after a reload its old number may be another's. */
static enum status converse(struct ledger *ledger, struct exchange *exchange, struct error *error)
{
	struct nl_cb *callbacks = must(nl_cb_alloc(NL_CB_DEFAULT));
	int family = genl_ctrl_resolve(ledger->sock, LAWS_GENL_NAME);
	int err = family;

	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, on_reply, exchange);
	nl_cb_set(callbacks, NL_CB_ACK, NL_CB_CUSTOM, on_ack, exchange);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, on_dump_end, exchange);
	nl_cb_err(callbacks, NL_CB_CUSTOM, on_refusal, exchange);
	if (family >= 0)
		err = send_request(ledger, family, exchange->command);
	while (err >= 0 && !exchange->done)
		err = nl_recvmsgs(ledger->sock, callbacks);
	nl_cb_put(callbacks);

	if (family == -NLE_OBJ_NOTFOUND || exchange->refusal == ENOENT)
		return no_module(error);
	if (exchange->refusal)
		return explain_refusal(exchange->refusal, error);
	if (err < 0)
		return fail(error, STATUS_FAILED, "cannot talk to the module: %s; try again",
			    nl_geterror(err));
	if (exchange->malformed)
		return fail(
			error, STATUS_FAILED,
			"the module's reply is malformed; install the module and laws from the same release");
	return STATUS_OK;
}

static enum status read_info(struct ledger *ledger, struct snapshot *snapshot, struct error *error)
{
	return converse(ledger, &(struct exchange){ LAWS_CMD_GET_INFO, decode_info, snapshot },
			error);
}

/* Replaces the error if a hook is to blame. */
static enum status blame_hook(struct ledger *ledger, enum status status, struct error *error)
{
	struct snapshot info = {};
	struct error ignored;

	read_info(ledger, &info, &ignored);
	/* Attaching stops at a required hook, so it is the last one with an error. */
	for (size_t i = 0; i < info.nr_hooks; i++)
		if (info.hooks[i].error)
			status = fail(
				error, STATUS_NO_MODULE,
				"the module cannot hook %s on this kernel (%s); check that 'sysctl kernel.ftrace_enabled' and /sys/kernel/debug/kprobes/enabled are 1, and that the kernel is a supported one",
				info.hooks[i].name, strerror(info.hooks[i].error));
	snapshot_free(&info);
	return status;
}

static enum status connect_socket(struct ledger *ledger, struct error *error)
{
	struct nl_sock *sock;
	int err;

	if (ledger->sock)
		return STATUS_OK;
	sock = must(nl_socket_alloc());
	err = genl_connect(sock);
	if (err) {
		nl_socket_free(sock);
		return fail(error,
			    err == -NLE_PERM || err == -NLE_NOACCESS ? STATUS_NOT_PERMITTED :
								       STATUS_FAILED,
			    "cannot open a netlink socket: %s; run laws outside any sandbox",
			    nl_geterror(err));
	}
	ledger->sock = sock;
	return STATUS_OK;
}

enum status ledger_watch(struct ledger *ledger, struct error *error)
{
	struct exchange exchange = { .command = LAWS_CMD_WATCH };
	enum status status = connect_socket(ledger, error) ?: converse(ledger, &exchange, error);

	if (exchange.refusal && exchange.refusal != EUSERS && status != STATUS_NOT_PERMITTED)
		return blame_hook(ledger, status, error);
	return status;
}

enum status ledger_read_counters(struct ledger *ledger, struct snapshot *snapshot,
				 struct error *error)
{
	struct exchange dump = { LAWS_CMD_GET_COUNTERS, decode_counters, snapshot,
				 &ledger->attach_ns };
	enum status status = connect_socket(ledger, error) ?: converse(ledger, &dump, error);

	if (!status)
		decode_finish(snapshot);
	return status;
}

enum status ledger_read(struct ledger *ledger, struct snapshot *snapshot, struct error *error)
{
	return ledger_read_counters(ledger, snapshot, error) ?: read_info(ledger, snapshot, error);
}

/* Closing would end the watch too, but this way the hooks are gone before the program is. */
void ledger_close(struct ledger *ledger)
{
	struct error ignored;

	if (!ledger->sock)
		return;
	converse(ledger, &(struct exchange){ .command = LAWS_CMD_UNWATCH }, &ignored);
	nl_socket_free(ledger->sock);
	ledger->sock = NULL;
}
