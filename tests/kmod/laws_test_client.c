// SPDX-License-Identifier: GPL-2.0-only
/*
 * An in-kernel verbs client for the tests. Writing
 *
 *	NETDEV GID_INDEX send|write|read COUNT SIZE INSTRUCTIONS
 *
 * to its "run" parameter connects two queue pairs on NETDEV's Soft-RoCE device and moves COUNT
 * messages of SIZE bytes between them, one at a time. Each message has two scatter-gather entries.
 * Before each one, a loop of INSTRUCTIONS instructions stands in for application work.
 */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_verbs.h>

#define MAX_SIZE 65536
#define ACCESS (IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE)

#ifdef CONFIG_ARM64
#define COUNT_DOWN "1: subs %0, %0, 1; b.ne 1b"
#else
#define COUNT_DOWN "1: dec %0; jnz 1b"
#endif

struct client {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp[2];
	char *buffer;
	struct ib_cqe cqe;
	struct completion done;
	bool failed;
};

static void on_completion(struct ib_cq *cq, struct ib_wc *completion)
{
	struct client *client = cq->cq_context;

	client->failed |= completion->status != IB_WC_SUCCESS;
	complete(&client->done);
}

static int connect_qp(struct client *client, struct ib_qp *qp, u32 peer, int gid_index)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.port_num = 1,
		.qp_access_flags = ACCESS,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer,
		.max_dest_rd_atomic = 1,
		.max_rd_atomic = 1,
		.min_rnr_timer = 12,
		.timeout = 20,
		.retry_cnt = 3,
		.rnr_retry = 3,
		.ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE,
	};
	const struct ib_gid_attr *gid = rdma_get_gid_attr(client->device, 1, gid_index);
	int err;

	if (IS_ERR(gid))
		return PTR_ERR(gid);
	rdma_ah_set_port_num(&attr.ah_attr, 1);
	rdma_ah_set_grh(&attr.ah_attr, (union ib_gid *)&gid->gid, 0, gid_index, 64, 0);
	err = rdma_read_gid_l2_fields(gid, NULL, attr.ah_attr.roce.dmac);
	rdma_put_gid_attr(gid);
	if (err)
		return err;

	err = ib_modify_qp(qp, &attr,
			   IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS);
	if (err)
		return err;
	attr.qp_state = IB_QPS_RTR;
	err = ib_modify_qp(qp, &attr,
			   IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
				   IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER);
	if (err)
		return err;
	attr.qp_state = IB_QPS_RTS;
	return ib_modify_qp(qp, &attr,
			    IB_QP_STATE | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
				    IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC);
}

static int set_up(struct client *client, int gid_index)
{
	struct ib_qp_init_attr attr = {
		.cap = { .max_send_wr = 4, .max_recv_wr = 4, .max_send_sge = 2, .max_recv_sge = 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = IB_QPT_RC,
	};
	int i;

	client->buffer = kzalloc(2 * MAX_SIZE, GFP_KERNEL);
	if (!client->buffer)
		return -ENOMEM;
	client->pd = ib_alloc_pd(client->device, IB_PD_UNSAFE_GLOBAL_RKEY);
	if (IS_ERR(client->pd))
		return PTR_ERR(client->pd);
	client->cq = ib_alloc_cq(client->device, client, 16, 0, IB_POLL_SOFTIRQ);
	if (IS_ERR(client->cq))
		return PTR_ERR(client->cq);

	attr.send_cq = client->cq;
	attr.recv_cq = client->cq;
	for (i = 0; i < 2; i++) {
		client->qp[i] = ib_create_qp(client->pd, &attr);
		if (IS_ERR(client->qp[i]))
			return PTR_ERR(client->qp[i]);
	}
	return connect_qp(client, client->qp[0], client->qp[1]->qp_num, gid_index) ?:
		       connect_qp(client, client->qp[1], client->qp[0]->qp_num, gid_index);
}

static void tear_down(struct client *client)
{
	int i;

	for (i = 0; i < 2; i++)
		if (!IS_ERR_OR_NULL(client->qp[i]))
			ib_destroy_qp(client->qp[i]);
	if (!IS_ERR_OR_NULL(client->cq))
		ib_free_cq(client->cq);
	if (!IS_ERR_OR_NULL(client->pd))
		ib_dealloc_pd(client->pd);
	kfree(client->buffer);
}

/* A software provider's DMA addresses are kernel addresses. */
static int move_message(struct client *client, enum ib_wr_opcode opcode, u32 size)
{
	u64 near = (uintptr_t)client->buffer, far = near + MAX_SIZE;
	u32 key = client->pd->local_dma_lkey;
	struct ib_sge pieces[] = { { near, size / 2, key },
				   { near + size / 2, size - size / 2, key } };
	struct ib_sge room = { far, MAX_SIZE, key };
	struct ib_recv_wr receive = { .wr_cqe = &client->cqe, .sg_list = &room, .num_sge = 1 };
	struct ib_rdma_wr request = {
		.wr = { .wr_cqe = &client->cqe, .sg_list = pieces, .num_sge = 2, .opcode = opcode },
		.remote_addr = far,
		.rkey = client->pd->unsafe_global_rkey,
	};
	int completions = opcode == IB_WR_SEND ? 2 : 1;
	int err = opcode == IB_WR_SEND ? ib_post_recv(client->qp[1], &receive, NULL) : 0;

	if (!err)
		err = ib_post_send(client->qp[0], &request.wr, NULL);
	while (!err && completions--)
		if (!wait_for_completion_timeout(&client->done, 20 * HZ) || client->failed)
			err = -EIO;
	return err;
}

static void run_instructions(unsigned long count)
{
	count /= 2;
	if (count)
		asm volatile(COUNT_DOWN : "+r"(count) : : "cc");
}

static struct ib_device *find_device(const char *name)
{
	struct net_device *netdev = dev_get_by_name(&init_net, name);
	struct ib_device *device;

	if (!netdev)
		return NULL;
	device = ib_device_get_by_netdev(netdev, RDMA_DRIVER_RXE);
	dev_put(netdev);
	return device;
}

static int run(const char *text, const struct kernel_param *param)
{
	struct client client = { .cqe.done = on_completion };
	unsigned int gid_index, count, size, instructions;
	enum ib_wr_opcode opcode = IB_WR_SEND;
	char name[16], verb[8];
	int err;

	if (sscanf(text, "%15s %u %7s %u %u %u", name, &gid_index, verb, &count, &size,
		   &instructions) != 6 ||
	    size < 2 || size > MAX_SIZE)
		return -EINVAL;
	if (strcmp(verb, "send"))
		opcode = strcmp(verb, "read") ? IB_WR_RDMA_WRITE : IB_WR_RDMA_READ;

	client.device = find_device(name);
	if (!client.device)
		return -ENODEV;
	init_completion(&client.done);
	err = set_up(&client, gid_index);
	while (!err && count--) {
		run_instructions(instructions);
		err = move_message(&client, opcode, size);
		cond_resched();
	}
	tear_down(&client);
	ib_device_put(client.device);
	return err;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("A verbs client for the tests of laws_rdma");
MODULE_LICENSE("GPL");
