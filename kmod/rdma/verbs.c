// SPDX-License-Identifier: GPL-2.0-only
/* Times and counts the verbs that post work requests, poll completions and register memory. */
#include "core/span.h"
#include "rdma/rdma.h"

/* The data that a kretprobe's entry handler passes to its exit handler. */
struct call {
	struct laws_span span;
	struct laws_rdma_stats *stats;
	union {
		const struct ib_wc *completions;
		struct {
			u64 start_ns;
			u64 length;
		} registration;
	};
};

static_assert(sizeof(struct call) <= LAWS_LARGE_DATA_SIZE);

#define DIRECT_BATCH 8 /* IB_POLL_BATCH_DIRECT, which is private to ib_core */

#define ARG(regs, n) ((void *)regs_get_kernel_argument(regs, n))
#define COUNT(stats, id, n) this_cpu_add((stats)->counts->counter[id], n)

static struct call *call_of(struct kretprobe_instance *instance)
{
	return (struct call *)instance->data;
}

/* IPoIB traffic is counted by the network stack's hooks, and mlx5's own queues carry no payload. */
static bool is_internal(const struct rdma_restrack_entry *resource)
{
	const char *owner = resource->kern_name;

	return owner && (!strcmp(owner, "ib_ipoib") || !strcmp(owner, "mlx5_ib"));
}

/*
 * A shared receive queue does not record its owner, so recognise IPoIB's by the fact that it is
 * refilled from NAPI.
 */
static bool in_network_stack(void)
{
	enum laws_state state = laws_current_state();

	return state >= LAWS_STATE_TCP_SEND && state <= LAWS_STATE_NET_IRQ;
}

/* The excluded queue pair types are for management datagrams, or are private to a driver. */
static bool carries_payload(const struct ib_qp *qp)
{
	return qp->qp_type != IB_QPT_SMI && qp->qp_type != IB_QPT_GSI &&
	       qp->qp_type < IB_QPT_RESERVED1 && !is_internal(&qp->res);
}

/*
 * Only the management datagram layer polls from the unbound workqueue. Checking each completion's
 * queue pair would be more direct, but that may already have been destroyed.
 */
static bool completes_payload(const struct ib_cq *cq)
{
	return cq->poll_ctx != IB_POLL_UNBOUND_WORKQUEUE && !is_internal(&cq->res);
}

static void count_message(struct laws_rdma_stats *stats, enum laws_rdma_counter kind,
			  enum laws_rdma_counter direction, u64 bytes)
{
	COUNT(stats, kind, 1);
	COUNT(stats, direction, bytes);
	laws_count_owner(direction == LAWS_R_TX_BYTES ? LAWS_C_RDMA_TX_BYTES : LAWS_C_RDMA_RX_BYTES,
			 bytes);
	this_cpu_inc(stats->counts->sizes[min(fls64(bytes), LAWS_SIZES - 1)]);
}

static u64 length_of(const struct ib_send_wr *request)
{
	u64 bytes = 0;
	int i;

	for (i = 0; i < request->num_sge; i++)
		bytes += request->sg_list[i].length;
	return bytes;
}

static void count_request(struct laws_rdma_stats *stats, const struct ib_send_wr *request)
{
	switch (request->opcode) {
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_IMM:
	case IB_WR_SEND_WITH_INV:
		count_message(stats, LAWS_R_SENDS, LAWS_R_TX_BYTES, length_of(request));
		break;
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
		count_message(stats, LAWS_R_WRITES, LAWS_R_TX_BYTES, length_of(request));
		break;
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_READ_WITH_INV:
		count_message(stats, LAWS_R_READS, LAWS_R_RX_BYTES, length_of(request));
		break;
	case IB_WR_ATOMIC_CMP_AND_SWP:
	case IB_WR_ATOMIC_FETCH_AND_ADD:
	case IB_WR_MASKED_ATOMIC_CMP_AND_SWP:
	case IB_WR_MASKED_ATOMIC_FETCH_AND_ADD:
		count_message(stats, LAWS_R_ATOMICS, LAWS_R_RX_BYTES, sizeof(u64));
		break;
	default:
		COUNT(stats, LAWS_R_OTHER_REQUESTS, 1);
	}
}

/*
 * Opens a span and returns the device's counters. Inside a verbs system call, only now is the
 * purpose of that call known, so all of it is moved to @state.
 */
static struct laws_rdma_stats *open_verb_span(struct kretprobe_instance *instance,
					      struct ib_device *device, enum laws_state state)
{
	laws_span_relabel(LAWS_STATE_RDMA_CTL, state);
	laws_span_open(instance, state);
	call_of(instance)->stats = laws_rdma_device_stats(device);
	return call_of(instance)->stats;
}

/* Read the work requests on entry, because by the exit they may have completed and been freed. */
int laws_on_post_send(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_send_wr *request = ARG(regs, 1);
	const struct ib_qp *qp = ARG(regs, 0);
	struct laws_rdma_stats *stats;

	if (!carries_payload(qp))
		return laws_span_skip();
	if (!request) {
		COUNT(laws_rdma_device_stats(qp->device), LAWS_R_DOORBELLS, 1);
		laws_span_relabel(LAWS_STATE_RDMA_CTL, LAWS_STATE_RDMA_POST);
		return laws_span_skip();
	}
	stats = open_verb_span(instance, qp->device, LAWS_STATE_RDMA_POST);
	for (; request; request = request->next)
		count_request(stats, request);
	return LAWS_RUN_EXIT;
}

static int post_receives(struct kretprobe_instance *instance, struct ib_device *device,
			 const struct ib_recv_wr *request)
{
	struct laws_rdma_stats *stats = open_verb_span(instance, device, LAWS_STATE_RDMA_POST);

	for (; request; request = request->next)
		COUNT(stats, LAWS_R_RECV_POSTS, 1);
	return LAWS_RUN_EXIT;
}

int laws_on_post_recv(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_qp *qp = ARG(regs, 0);

	if (!carries_payload(qp))
		return laws_span_skip();
	return post_receives(instance, qp->device, ARG(regs, 1));
}

int laws_on_post_srq_recv(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_srq *srq = ARG(regs, 0);

	if (in_network_stack())
		return laws_span_skip();
	return post_receives(instance, srq->device, ARG(regs, 1));
}

int laws_on_posted(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if ((int)regs_return_value(regs))
		COUNT(call_of(instance)->stats, LAWS_R_FAILED_POSTS, 1);
	return laws_span_close(instance, regs);
}

static void count_completions(struct laws_rdma_stats *stats, const struct ib_wc *completion,
			      int count)
{
	for (; count > 0; count--, completion++) {
		COUNT(stats, LAWS_R_COMPLETIONS, 1);
		if (completion->status == IB_WC_SUCCESS && completion->opcode & IB_WC_RECV)
			count_message(stats, LAWS_R_RECEIVES, LAWS_R_RX_BYTES,
				      completion->byte_len);
	}
}

/*
 * The RDMA core polls most completion queues into the queue's own array. The cq_poll tracepoint is
 * better for those, because the kernel skips a kretprobe that interrupts another probe's handler.
 */
static bool is_polled_by_core(const struct ib_cq *cq)
{
	return cq->wc && cq->poll_ctx != IB_POLL_DIRECT &&
	       READ_ONCE(laws_rdma_hooks[LAWS_HOOK_CQ_POLL].attached);
}

void laws_on_cq_polled(void *data, const struct ib_cq *cq, int requested, int count)
{
	/*
	 * Draining polls such a queue directly, in smaller batches and into another array, so
	 * cq->wc would be stale.
	 */
	if (count > 0 && requested > DIRECT_BATCH && is_polled_by_core(cq) && completes_payload(cq))
		count_completions(laws_rdma_device_stats(cq->device), cq->wc, count);
	laws_charge_hit(&laws_costs.event);
}

int laws_on_poll(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_cq *cq = ARG(regs, 0);

	if (is_polled_by_core(cq) || !completes_payload(cq))
		return laws_span_skip();
	open_verb_span(instance, cq->device, LAWS_STATE_RDMA_CQ);
	call_of(instance)->completions = ARG(regs, 2);
	return LAWS_RUN_EXIT;
}

/* The array belongs to the caller, which has not yet processed it, so it is safe to read. */
int laws_on_polled(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = call_of(instance);

	count_completions(call->stats, call->completions, regs_return_value(regs));
	return laws_span_close(instance, regs);
}

/* The number of completion events shows whether an application blocks or busy-polls. */
int laws_on_user_event(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_cq *cq = ARG(regs, 0);

	COUNT(laws_rdma_device_stats(cq->device), LAWS_R_USER_EVENTS, 1);
	return laws_span_skip();
}

int laws_on_register(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	bool on_demand = regs_get_kernel_argument(regs, 4) & IB_ACCESS_ON_DEMAND;
	const struct ib_pd *pd = ARG(regs, 0);

	open_verb_span(instance, pd->device, LAWS_STATE_RDMA_MR);
	call_of(instance)->registration.length = on_demand ? 0 : regs_get_kernel_argument(regs, 2);
	call_of(instance)->registration.start_ns = ktime_get_ns();
	return LAWS_RUN_EXIT;
}

int laws_on_registered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = call_of(instance);

	if (!IS_ERR_OR_NULL((void *)regs_return_value(regs))) {
		COUNT(call->stats, LAWS_R_REGS, 1);
		COUNT(call->stats, LAWS_R_REG_BYTES, call->registration.length);
		COUNT(call->stats, LAWS_R_REG_NS, ktime_get_ns() - call->registration.start_ns);
	}
	return laws_span_close(instance, regs);
}

int laws_on_deregister(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_mr *region = ARG(regs, 0);

	/* A driver may call this itself on a region that it has not finished initialising. */
	if (!region->device)
		return laws_span_skip();
	open_verb_span(instance, region->device, LAWS_STATE_RDMA_MR);
	COUNT(call_of(instance)->stats, LAWS_R_DEREGS, 1);
	return LAWS_RUN_EXIT;
}

int laws_on_control(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_span_open(instance, LAWS_STATE_RDMA_CTL);
}
