// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <netlink/netlink.h>
#include <string.h>

#include "collect/decode.h"
#include "collect/ledger.h"
#include "collect/sysfs.h"

/* One request, and the state of its replies. */
struct exchange {
	enum laws_cmd command;
	bool (*decode)(struct nlmsghdr *message, struct snapshot *snapshot);
	struct snapshot *snapshot;
	struct ledger *costs; /* where to keep the costs in a dump, or NULL */
	bool done, malformed;
	int kernel_errno; /* the kernel's errno, which libnl would translate into a coarser code */
};

static void keep_u64(struct nl_msg *message, enum laws_attr type, uint64_t *value)
{
	struct nlattr *attr = nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN, (int)type);

	if (attr)
		*value = nla_get_u64(attr);
}

static int on_reply(struct nl_msg *message, void *data)
{
	struct exchange *exchange = data;
	struct ledger *costs = exchange->costs;

	if (costs) {
		keep_u64(message, LAWS_A_ATTACH_NS, &costs->attach_ns);
		keep_u64(message, LAWS_A_STANDBY_NS, &costs->standby_ns);
		keep_u64(message, LAWS_A_INTERRUPTS, &costs->interrupts);
		keep_u64(message, LAWS_A_OTHERS_NS, &costs->others_ns);
		keep_u64(message, LAWS_A_OWN_SOFTIRQ_NS, &costs->own_softirq_ns);
		exchange->costs = NULL; /* only the first message has them */
	}
	if (!exchange->decode || !exchange->decode(nlmsg_hdr(message), exchange->snapshot))
		exchange->malformed = true;
	return NL_OK;
}

static int on_ack(struct nl_msg *message, void *data)
{
	((struct exchange *)data)->done = true;
	return NL_STOP;
}

/* A dump that fails midway reports the error in its NLMSG_DONE message. */
static int on_dump_end(struct nl_msg *message, void *data)
{
	struct nlmsghdr *header = nlmsg_hdr(message);

	if (nlmsg_datalen(header) >= (int)sizeof(int))
		((struct exchange *)data)->kernel_errno = -*(int *)nlmsg_data(header);
	return on_ack(message, data);
}

static int on_error(struct sockaddr_nl *peer, struct nlmsgerr *reply, void *data)
{
	((struct exchange *)data)->kernel_errno = -reply->error;
	return on_ack(NULL, data);
}

/* A module that is being loaded or unloaded has its folder in sysfs, but may not answer. */
static bool module_is_live(void)
{
	char state[16];

	return read_line(state, sizeof(state), "/sys/module/laws/initstate") &&
	       !strcmp(state, "live");
}

static enum status no_module(struct error *error)
{
	if (module_is_live())
		return fail(
			error, STATUS_NO_MODULE,
			"the laws module is loaded, but it answers only in the host's network namespace; run laws on the host, or in a container that shares the host's network. 'laws doctor' checks the other requirements");
	return fail(
		error, STATUS_NO_MODULE,
		"the laws kernel module is not loaded; load it with 'sudo modprobe laws', or run 'sudo laws --no-module' for a rougher estimate. If the module will not load, 'laws doctor' explains why");
}

static enum status explain_errno(int kernel_errno, struct error *error)
{
	if (kernel_errno == EPERM || kernel_errno == EACCES)
		return fail(
			error, STATUS_NOT_PERMITTED,
			"not permitted: the module requires CAP_NET_ADMIN in the host's user and pid namespaces; run laws with sudo on the host");
	if (kernel_errno == EUSERS)
		return fail(
			error, STATUS_FAILED,
			"%d programs are already using the laws module, which is its limit; stop one of them",
			LAWS_MAX_WATCHES);
	return fail(error, STATUS_FAILED,
		    "the laws module refused a request: %s; check dmesg, and try again",
		    strerror(kernel_errno));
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

/*
 * Sends a request and handles its replies. The family is resolved every time, because after
 * a module reload its old id may belong to another family.
 */
static enum status transact(struct ledger *ledger, struct exchange *exchange, struct error *error)
{
	struct nl_cb *callbacks = must(nl_cb_alloc(NL_CB_DEFAULT));
	int family = genl_ctrl_resolve(ledger->sock, LAWS_GENL_NAME);
	int err = family;

	nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, on_reply, exchange);
	nl_cb_set(callbacks, NL_CB_ACK, NL_CB_CUSTOM, on_ack, exchange);
	nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, on_dump_end, exchange);
	nl_cb_err(callbacks, NL_CB_CUSTOM, on_error, exchange);
	if (family >= 0)
		err = send_request(ledger, family, exchange->command);
	while (err >= 0 && !exchange->done)
		err = nl_recvmsgs(ledger->sock, callbacks);
	nl_cb_put(callbacks);

	if (family == -NLE_OBJ_NOTFOUND || exchange->kernel_errno == ENOENT)
		return no_module(error);
	if (exchange->kernel_errno)
		return explain_errno(exchange->kernel_errno, error);
	if (err < 0)
		return fail(error, STATUS_FAILED,
			    "cannot communicate with the laws module: %s; try again",
			    nl_geterror(err));
	if (exchange->malformed)
		return fail(
			error, STATUS_FAILED,
			"the laws module sent a malformed reply; install the module and this program from the same release");
	return STATUS_OK;
}

static enum status read_info(struct ledger *ledger, struct snapshot *snapshot, struct error *error)
{
	return transact(ledger, &(struct exchange){ LAWS_CMD_GET_INFO, decode_info, snapshot },
			error);
}

/* If a watch failed because a hook could not be attached, replaces the error with that cause. */
static enum status explain_hook_failure(struct ledger *ledger, enum status status,
					struct error *error)
{
	struct snapshot info = {};
	struct error ignored;

	read_info(ledger, &info, &ignored);
	/* Attaching stops when a required hook fails, so that hook is the last with an error. */
	for_each(hook, info.hooks, info.nr_hooks)
		if (hook->error)
			status = fail(
				error, STATUS_NO_MODULE,
				"the laws module cannot hook %s on this kernel (%s); check that the kernel is supported, and that 'sysctl kernel.ftrace_enabled' and /sys/kernel/debug/kprobes/enabled are both 1",
				hook->name, strerror(hook->error));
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
		bool denied = err == -NLE_PERM || err == -NLE_NOACCESS;

		nl_socket_free(sock);
		return fail(
			error, denied ? STATUS_NOT_PERMITTED : STATUS_FAILED,
			"cannot open a netlink socket: %s; check that no sandbox or security policy blocks netlink",
			nl_geterror(err));
	}
	ledger->sock = sock;
	return STATUS_OK;
}

enum status ledger_watch(struct ledger *ledger, struct error *error)
{
	struct exchange exchange = { .command = LAWS_CMD_WATCH };
	enum status status = connect_socket(ledger, error) ?: transact(ledger, &exchange, error);

	if (exchange.kernel_errno && exchange.kernel_errno != EUSERS &&
	    status != STATUS_NOT_PERMITTED)
		return explain_hook_failure(ledger, status, error);
	return status;
}

void ledger_standby(struct ledger *ledger)
{
	struct error ignored;

	if (ledger->sock &&
	    transact(ledger, &(struct exchange){ .command = LAWS_CMD_STANDBY }, &ignored))
		ledger_close(ledger);
}

void ledger_exclude_process(void)
{
	static struct ledger ledger; /* its socket stays open until the process exits */
	struct error ignored;

	/* Looking up a family that does not exist makes the kernel run modprobe. */
	if (module_is_live() && !connect_socket(&ledger, &ignored))
		transact(&ledger, &(struct exchange){ .command = LAWS_CMD_EXCLUDE }, &ignored);
}

enum status ledger_read_counters(struct ledger *ledger, struct snapshot *snapshot,
				 struct error *error)
{
	struct exchange dump = { LAWS_CMD_GET_COUNTERS, decode_counters, snapshot, ledger };
	enum status status = connect_socket(ledger, error) ?: transact(ledger, &dump, error);

	if (!status)
		decode_finish(snapshot);
	return status;
}

enum status ledger_read(struct ledger *ledger, struct snapshot *snapshot, struct error *error)
{
	return ledger_read_counters(ledger, snapshot, error) ?: read_info(ledger, snapshot, error);
}

/*
 * Closing the socket would end the watch too, but UNWATCH detaches the hooks before it
 * returns.
 */
void ledger_close(struct ledger *ledger)
{
	struct error ignored;

	if (!ledger->sock)
		return;
	transact(ledger, &(struct exchange){ .command = LAWS_CMD_UNWATCH }, &ignored);
	nl_socket_free(ledger->sock);
	ledger->sock = NULL;
}
