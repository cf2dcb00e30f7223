// SPDX-License-Identifier: GPL-2.0-only
/* Handlers for the verbs. */
#include "core/span.h"
#include "rdma/rdma.h"

struct call {
	struct span span;
	struct laws_device *row;
	union {
		const struct ib_wc *completions;
		struct {
			u64 begun;
			u64 length;
		} registration;
	};
};

static_assert(sizeof(struct call) <= LAWS_LONG_NOTE_SIZE);

#define DIRECT_BATCH 8 /* IB_POLL_BATCH_DIRECT, which is private to the core */

#define ARG(regs, n) ((void *)regs_get_kernel_argument(regs, n))
#define COUNT(row, id, n) this_cpu_add((row)->counts->counter[id], n)

static struct call *call_of(struct kretprobe_instance *instance)
{
	return (struct call *)instance->data;
}

/* IPoIB's data is the network stack's to count, and mlx5's own queues carry only its housekeeping. */
static bool is_internal(const struct rdma_restrack_entry *resource)
{
	const char *owner = resource->kern_name;

	return owner && (!strcmp(owner, "ib_ipoib") || !strcmp(owner, "mlx5_ib"));
}

/* A shared receive queue does not name its owner, but IPoIB refills its own from NAPI. */
static bool in_network_stack(void)
{
	enum laws_state state = laws_state_now();

	return state >= LAWS_STATE_TCP_SEND && state <= LAWS_STATE_NET_IRQ;
}

/* The other types are for management datagrams, or a driver's own. */
static bool carries_payload(const struct ib_qp *qp)
{
	return qp->qp_type != IB_QPT_SMI && qp->qp_type != IB_QPT_GSI &&
	       qp->qp_type < IB_QPT_RESERVED1 && !is_internal(&qp->res);
}

/*
 * Only the management layer polls in this context. Asking a completion for its queue pair would
 * be surer, but that may have been destroyed.
 */
static bool completes_payload(const struct ib_cq *cq)
{
	return cq->poll_ctx != IB_POLL_UNBOUND_WORKQUEUE && !is_internal(&cq->res);
}

static void count_message(struct laws_device *row, enum laws_rdma_counter kind,
			  enum laws_rdma_counter direction, u64 bytes)
{
	COUNT(row, kind, 1);
	COUNT(row, direction, bytes);
	laws_credit(direction == LAWS_R_TX_BYTES ? LAWS_C_RDMA_TX_BYTES : LAWS_C_RDMA_RX_BYTES,
		    bytes);
	this_cpu_inc(row->counts->sizes[min(fls64(bytes), LAWS_SIZES - 1)]);
}

static u64 length_of(const struct ib_send_wr *request)
{
	u64 bytes = 0;
	int i;

	for (i = 0; i < request->num_sge; i++)
		bytes += request->sg_list[i].length;
	return bytes;
}

static void count_request(struct laws_device *row, const struct ib_send_wr *request)
{
	switch (request->opcode) {
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_IMM:
	case IB_WR_SEND_WITH_INV:
		count_message(row, LAWS_R_SENDS, LAWS_R_TX_BYTES, length_of(request));
		break;
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
		count_message(row, LAWS_R_WRITES, LAWS_R_TX_BYTES, length_of(request));
		break;
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_READ_WITH_INV:
		count_message(row, LAWS_R_READS, LAWS_R_RX_BYTES, length_of(request));
		break;
	case IB_WR_ATOMIC_CMP_AND_SWP:
	case IB_WR_ATOMIC_FETCH_AND_ADD:
	case IB_WR_MASKED_ATOMIC_CMP_AND_SWP:
	case IB_WR_MASKED_ATOMIC_FETCH_AND_ADD:
		count_message(row, LAWS_R_ATOMICS, LAWS_R_RX_BYTES, sizeof(u64));
		break;
	default:
		COUNT(row, LAWS_R_OTHER_REQUESTS, 1);
	}
}

/*
 * Returns the row, once a span is open. A verbs system call shows only now what it is for, and
 * all of it goes there.
 */
static struct laws_device *begin(struct kretprobe_instance *instance, struct ib_device *device,
				 enum laws_state state)
{
	span_take_over(LAWS_STATE_RDMA_CTL, state);
	span_open(instance, state);
	call_of(instance)->row = laws_rdma_row(device);
	return call_of(instance)->row;
}

/* Requests are read at the entry: by the exit they may have completed and been freed. */
int laws_on_post_send(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_send_wr *request = ARG(regs, 1);
	const struct ib_qp *qp = ARG(regs, 0);
	struct laws_device *row;

	if (!carries_payload(qp))
		return span_decline();
	if (!request) {
		COUNT(laws_rdma_row(qp->device), LAWS_R_DOORBELLS, 1);
		span_take_over(LAWS_STATE_RDMA_CTL, LAWS_STATE_RDMA_POST);
		return span_decline();
	}
	row = begin(instance, qp->device, LAWS_STATE_RDMA_POST);
	for (; request; request = request->next)
		count_request(row, request);
	return FOLLOW;
}

static int post_receives(struct kretprobe_instance *instance, struct ib_device *device,
			 const struct ib_recv_wr *request)
{
	struct laws_device *row = begin(instance, device, LAWS_STATE_RDMA_POST);

	for (; request; request = request->next)
		COUNT(row, LAWS_R_RECV_POSTS, 1);
	return FOLLOW;
}

int laws_on_post_recv(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_qp *qp = ARG(regs, 0);

	if (!carries_payload(qp))
		return span_decline();
	return post_receives(instance, qp->device, ARG(regs, 1));
}

int laws_on_post_srq_recv(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_srq *srq = ARG(regs, 0);

	if (in_network_stack())
		return span_decline();
	return post_receives(instance, srq->device, ARG(regs, 1));
}

int laws_on_posted(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if ((int)regs_return_value(regs))
		COUNT(call_of(instance)->row, LAWS_R_FAILED_POSTS, 1);
	return span_close(instance, regs);
}

static void count_completions(struct laws_device *row, const struct ib_wc *completion, int count)
{
	for (; count > 0; count--, completion++) {
		COUNT(row, LAWS_R_COMPLETIONS, 1);
		if (completion->status == IB_WC_SUCCESS && completion->opcode & IB_WC_RECV)
			count_message(row, LAWS_R_RECEIVES, LAWS_R_RX_BYTES, completion->byte_len);
	}
}

/*
 * Most queues are polled by the RDMA core, into an array of their own. A tracepoint serves those
 * better than a kretprobe, which is skipped when it interrupts another's handler.
 */
static bool is_polled_by_core(const struct ib_cq *cq)
{
	return cq->wc && cq->poll_ctx != IB_POLL_DIRECT &&
	       READ_ONCE(laws_rdma_hooks[LAWS_HOOK_CQ_POLL].attached);
}

void laws_on_cq_polled(void *data, const struct ib_cq *cq, int requested, int count)
{
	/* Draining polls such a queue directly, in smaller batches and into another array. */
	if (count > 0 && requested > DIRECT_BATCH && is_polled_by_core(cq) && completes_payload(cq))
		count_completions(laws_rdma_row(cq->device), cq->wc, count);
	laws_pass(&laws_costs.event);
}

int laws_on_poll(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_cq *cq = ARG(regs, 0);

	if (is_polled_by_core(cq) || !completes_payload(cq))
		return span_decline();
	begin(instance, cq->device, LAWS_STATE_RDMA_CQ);
	call_of(instance)->completions = ARG(regs, 2);
	return FOLLOW;
}

/* The array is the caller's, which has yet to look at it. */
int laws_on_polled(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = call_of(instance);

	count_completions(call->row, call->completions, regs_return_value(regs));
	return span_close(instance, regs);
}

/* These tell an application that waits from one that polls. */
int laws_on_user_event(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_cq *cq = ARG(regs, 0);

	COUNT(laws_rdma_row(cq->device), LAWS_R_USER_EVENTS, 1);
	return span_decline();
}

int laws_on_register(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	bool on_demand = regs_get_kernel_argument(regs, 4) & IB_ACCESS_ON_DEMAND;
	const struct ib_pd *pd = ARG(regs, 0);

	begin(instance, pd->device, LAWS_STATE_RDMA_MR);
	call_of(instance)->registration.length = on_demand ? 0 : regs_get_kernel_argument(regs, 2);
	call_of(instance)->registration.begun = ktime_get_ns();
	return FOLLOW;
}

int laws_on_registered(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = call_of(instance);

	if (!IS_ERR_OR_NULL((void *)regs_return_value(regs))) {
		COUNT(call->row, LAWS_R_REGS, 1);
		COUNT(call->row, LAWS_R_REG_BYTES, call->registration.length);
		COUNT(call->row, LAWS_R_REG_NS, ktime_get_ns() - call->registration.begun);
	}
	return span_close(instance, regs);
}

int laws_on_deregister(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_mr *region = ARG(regs, 0);

	/* A driver may call this itself, on a region that it has not finished making. */
	if (!region->device)
		return span_decline();
	begin(instance, region->device, LAWS_STATE_RDMA_MR);
	COUNT(call_of(instance)->row, LAWS_R_DEREGS, 1);
	return FOLLOW;
}

int laws_on_control(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return span_open(instance, LAWS_STATE_RDMA_CTL);
}
