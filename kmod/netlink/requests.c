// SPDX-License-Identifier: GPL-2.0-only
/*
 * klawsd, the thread that starts and ends watches.
 *
 * That work waits for grace periods and for the locks of ftrace and kprobes, which another tracer
 * can hold for minutes. A netlink handler must not wait that long: it would block any family that
 * tries to register, which in turn would block every user of generic netlink. The handlers
 * therefore only queue a request, and the thread sends the acknowledgement.
 */
#include <linux/kfifo.h>
#include <linux/kthread.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "core/params.h"
#include "core/watch.h"
#include "netlink/clients.h"
#include "netlink/requests.h"
#include "uapi/laws.h"

/* A queued request holds references to its skb and to the socket that sent it. */
struct laws_request {
	struct sk_buff *skb;
	struct nlmsghdr *header;
	enum laws_cmd command;
	u32 detail;
};

static DEFINE_KFIFO(requests, struct laws_request, LAWS_MAX_REQUESTS);
static DEFINE_SPINLOCK(requests_lock);
static DECLARE_WAIT_QUEUE_HEAD(wakeup);
/* Set when a watching socket has closed, so that the thread reconciles the hooks. */
static atomic_t watcher_closed;
static struct task_struct *thread;

static void release(const struct laws_request *request)
{
	sock_put(NETLINK_CB(request->skb).sk);
	consume_skb(request->skb);
}

int laws_request(struct sk_buff *skb, struct genl_info *info, u32 detail)
{
	struct laws_request request = { skb_get(skb), (struct nlmsghdr *)info->nlhdr,
					info->genlhdr->cmd, detail };

	sock_hold(NETLINK_CB(skb).sk);
	if (!kfifo_in_spinlocked(&requests, &request, 1, &requests_lock)) {
		release(&request);
		GENL_SET_ERR_MSG(info, "too many watch requests are queued; try again later");
		return -EBUSY;
	}
	wake_up(&wakeup);
	/* As with a dump, -EINTR tells netlink_rcv_skb() not to send an acknowledgement. */
	return -EINTR;
}

static bool dequeue(struct laws_request *request)
{
	return kfifo_out_spinlocked(&requests, request, 1, &requests_lock);
}

static void acknowledge(const struct laws_request *request, int err, const char *failed_hook)
{
	struct netlink_ext_ack extack = {};

	if (failed_hook)
		NL_SET_ERR_MSG(&extack,
			       "a required hook is not working; run laws doctor to see which");
	else if (err == -EUSERS)
		NL_SET_ERR_MSG(&extack, "too many clients are watching; stop one and try again");

	/* Do not reply to a closed socket, because another socket may have its port id by now. */
	if ((err || request->header->nlmsg_flags & NLM_F_ACK) &&
	    !sock_flag(NETLINK_CB(request->skb).sk, SOCK_DEAD))
		netlink_ack(request->skb, request->header, err, &extack);
	release(request);
}

static void serve(const struct laws_request *request)
{
	const struct netlink_skb_parms *sender = &NETLINK_CB(request->skb);
	const char *failed_hook = NULL;
	int err = 0;

	if (request->command == LAWS_CMD_WATCH) {
		err = laws_watch_add(sender->sk, sender->portid, request->detail, &failed_hook);
	} else if (request->command == LAWS_CMD_STANDBY) {
		laws_watch_standby(sender->portid);
		laws_watch_reconcile();
	} else {
		laws_watch_drop(sender->portid);
		laws_watch_reconcile();
	}
	acknowledge(request, err, failed_hook);
}

static bool has_work(void)
{
	return !kfifo_is_empty(&requests) || atomic_read(&watcher_closed) || kthread_should_stop();
}

static int klawsd(void *unused)
{
	long timeout = MAX_SCHEDULE_TIMEOUT;
	struct laws_request request;

	while (!kthread_should_stop()) {
		if (!wait_event_idle_timeout(wakeup, has_work(), timeout)) {
			laws_watch_release_ftrace();
			timeout = MAX_SCHEDULE_TIMEOUT;
			continue;
		}
		if (atomic_xchg(&watcher_closed, 0))
			laws_watch_reconcile();
		if (dequeue(&request))
			serve(&request);
		timeout = laws_ftrace_linger * HZ;
		cond_resched();
	}
	return 0;
}

u64 laws_requests_cost_ns(void)
{
	return READ_ONCE(thread->se.sum_exec_runtime);
}

/* This runs whenever any netlink socket closes, so it must not sleep. */
static int on_netlink_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *closed = data;

	if (event != NETLINK_URELEASE || closed->protocol != NETLINK_GENERIC ||
	    !net_eq(closed->net, &init_net))
		return NOTIFY_DONE;
	laws_client_drop(closed->portid);
	if (laws_watch_drop(closed->portid)) {
		atomic_xchg(&watcher_closed, 1);
		wake_up(&wakeup);
	}
	return NOTIFY_DONE;
}

static struct notifier_block netlink_notifier = { .notifier_call = on_netlink_event };

int __init laws_requests_init(void)
{
	int err;

	thread = kthread_run(klawsd, NULL, "klawsd");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	err = netlink_register_notifier(&netlink_notifier);
	if (err)
		kthread_stop(thread);
	return err;
}

/*
 * Call this after the family is unregistered. Requests that are still queued get -ENOENT, as a
 * later request would.
 */
void laws_requests_exit(void)
{
	struct laws_request request;

	netlink_unregister_notifier(&netlink_notifier);
	laws_clients_exit();
	kthread_stop(thread);
	while (dequeue(&request))
		acknowledge(&request, -ENOENT, NULL);
}
