// SPDX-License-Identifier: GPL-2.0-only
/*
 * The thread that starts and ends watches. That work waits for grace periods, and for the locks of
 * ftrace and kprobes, which another tracer can hold for minutes. A netlink handler must not: behind
 * it would queue any family that registers, and behind that every user of generic netlink.
 * So handlers only queue a request, and the thread sends the acknowledgement.
 */
#include <linux/kfifo.h>
#include <linux/kthread.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "core/params.h"
#include "core/watch.h"
#include "netlink/requests.h"
#include "uapi/laws.h"

/* It holds a reference to the skb, and to the socket that sent it. */
struct laws_request {
	struct sk_buff *skb;
	struct nlmsghdr *header;
	u32 detail;
};

static DEFINE_KFIFO(requests, struct laws_request, LAWS_MAX_REQUESTS);
static DEFINE_SPINLOCK(requests_lock);
static DECLARE_WAIT_QUEUE_HEAD(wakeup);
static atomic_t watcher_left;
static struct task_struct *thread;

static void release(const struct laws_request *request)
{
	sock_put(NETLINK_CB(request->skb).sk);
	consume_skb(request->skb);
}

int laws_request(struct sk_buff *skb, struct genl_info *info, u32 detail)
{
	struct laws_request request = { skb_get(skb), (struct nlmsghdr *)info->nlhdr, detail };

	sock_hold(NETLINK_CB(skb).sk);
	if (!kfifo_in_spinlocked(&requests, &request, 1, &requests_lock)) {
		release(&request);
		GENL_SET_ERR_MSG(info, "too many requests are waiting");
		return -EBUSY;
	}
	wake_up(&wakeup);
	/* As for a dump, this tells netlink to send no acknowledgement. */
	return -EINTR;
}

static bool take(struct laws_request *request)
{
	return kfifo_out_spinlocked(&requests, request, 1, &requests_lock);
}

static void answer(const struct laws_request *request, int err, const char *failed_hook)
{
	struct netlink_ext_ack extack = {};

	if (failed_hook)
		NL_SET_ERR_MSG(&extack, "a required hook is not working");
	else if (err == -EUSERS)
		NL_SET_ERR_MSG(&extack, "too many clients are watching");

	/* The port of a socket that has closed may be another's by now. */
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

	if (request->detail) {
		err = laws_watch_add(sender->sk, sender->portid, request->detail, &failed_hook);
	} else {
		laws_watch_drop(sender->portid);
		laws_watch_reconcile();
	}
	answer(request, err, failed_hook);
}

static bool has_work(void)
{
	return !kfifo_is_empty(&requests) || atomic_read(&watcher_left) || kthread_should_stop();
}

static int run(void *unused)
{
	long timeout = MAX_SCHEDULE_TIMEOUT;
	struct laws_request request;

	while (!kthread_should_stop()) {
		if (!wait_event_idle_timeout(wakeup, has_work(), timeout)) {
			laws_watch_rest();
			timeout = MAX_SCHEDULE_TIMEOUT;
			continue;
		}
		if (atomic_xchg(&watcher_left, 0))
			laws_watch_reconcile();
		if (take(&request))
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

/* This runs for every netlink socket that closes, so it waits for nothing. */
static int on_netlink_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *closed = data;

	if (event == NETLINK_URELEASE && closed->protocol == NETLINK_GENERIC &&
	    net_eq(closed->net, &init_net) && laws_watch_drop(closed->portid)) {
		atomic_xchg(&watcher_left, 1);
		wake_up(&wakeup);
	}
	return NOTIFY_DONE;
}

static struct notifier_block netlink_notifier = { .notifier_call = on_netlink_event };

int __init laws_requests_init(void)
{
	int err;

	thread = kthread_run(run, NULL, "klawsd");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	err = netlink_register_notifier(&netlink_notifier);
	if (err)
		kthread_stop(thread);
	return err;
}

/* Call once the family is gone. What is still queued hears the same as a later request would. */
void laws_requests_exit(void)
{
	struct laws_request request;

	netlink_unregister_notifier(&netlink_notifier);
	kthread_stop(thread);
	while (take(&request))
		answer(&request, -ENOENT, NULL);
}
