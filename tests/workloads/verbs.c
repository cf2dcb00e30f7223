// SPDX-License-Identifier: GPL-2.0-only
/*
 * verbs wait|poll|register ROUND_TRIPS SIZE DEVICE DEVICE [GID_INDEX]
 *
 * User-space verbs: a ping-pong of sends between two queue pairs. It waits for completion events
 * or polls for them; "register" waits, and registers its buffer anew for each round trip.
 */
#include <infiniband/verbs.h>

#include "workload.h"

#define MAX_SIZE 1048576
#define MUST(call) ((call) ?: (err(1, "%s", #call), NULL))
#define SUCCEED(call)                                \
	do {                                         \
		if (call)                            \
			errx(1, "%s failed", #call); \
	} while (0)

static struct end {
	struct ibv_context *context;
	struct ibv_comp_channel *channel;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	char buffer[MAX_SIZE];
} ends[2];

static int polls, gid_index;
static unsigned int size;

static void register_buffer(struct end *end)
{
	if (end->mr)
		SUCCEED(ibv_dereg_mr(end->mr));
	end->mr = MUST(ibv_reg_mr(end->pd, end->buffer, MAX_SIZE, IBV_ACCESS_LOCAL_WRITE));
}

static void open_end(struct end *end, const char *name)
{
	struct ibv_device **all = MUST(ibv_get_device_list(NULL)), **device = all;
	struct ibv_qp_init_attr attr = { .cap = { 4, 4, 1, 1 },
					 .qp_type = IBV_QPT_RC,
					 .sq_sig_all = 1 };

	while (*device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	end->context = MUST(ibv_open_device(MUST(*device)));
	ibv_free_device_list(all);
	end->channel = MUST(ibv_create_comp_channel(end->context));
	end->pd = MUST(ibv_alloc_pd(end->context));
	end->cq = MUST(ibv_create_cq(end->context, 16, NULL, end->channel, 0));
	attr.send_cq = attr.recv_cq = end->cq;
	end->qp = MUST(ibv_create_qp(end->pd, &attr));
	register_buffer(end);
}

static void connect_end(struct end *end, const struct end *peer)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->qp->qp_num,
		.min_rnr_timer = 12,
		.timeout = 18,
		.retry_cnt = 2,
		.rnr_retry = 2,
		.ah_attr = { .is_global = 1,
			     .port_num = 1,
			     .grh = { .sgid_index = gid_index, .hop_limit = 64 } },
	};

	SUCCEED(ibv_query_gid(peer->context, 1, gid_index, &attr.ah_attr.grh.dgid));
	SUCCEED(ibv_modify_qp(end->qp, &attr,
			      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
				      IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	SUCCEED(ibv_modify_qp(end->qp, &attr,
			      IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				      IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				      IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	SUCCEED(ibv_modify_qp(end->qp, &attr,
			      IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				      IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

static void await_completion(struct end *end)
{
	struct ibv_wc completion;
	int armed = 0;

	while (!CHECK(ibv_poll_cq(end->cq, 1, &completion))) {
		struct ibv_cq *cq;
		void *context;

		if (polls)
			continue;
		/* Look once more after arming, or a completion could slip between. */
		armed = !armed;
		if (armed) {
			SUCCEED(ibv_req_notify_cq(end->cq, 0));
		} else {
			SUCCEED(ibv_get_cq_event(end->channel, &cq, &context));
			ibv_ack_cq_events(cq, 1);
		}
	}
	if (completion.status)
		errx(1, "a request failed: %s", ibv_wc_status_str(completion.status));
}

static void send_message(struct end *from, struct end *to)
{
	struct ibv_sge data = { (uintptr_t)from->buffer, size, from->mr->lkey };
	struct ibv_sge room = { (uintptr_t)to->buffer, size, to->mr->lkey };
	struct ibv_send_wr request = { .sg_list = &data, .num_sge = 1, .opcode = IBV_WR_SEND },
			   *bad;
	struct ibv_recv_wr receive = { .sg_list = &room, .num_sge = 1 }, *bad_receive;

	SUCCEED(ibv_post_recv(to->qp, &receive, &bad_receive));
	SUCCEED(ibv_post_send(from->qp, &request, &bad));
	await_completion(to);
	await_completion(from);
}

int main(int argc, char **argv)
{
	long trips = number_arg(argc, argv, 2, 0);
	struct laps laps = { trips / LAPS };

	size = number_arg(argc, argv, 3, 0);
	gid_index = (int)number_arg(argc, argv, 6, 1);
	if (argc < 6 || size > MAX_SIZE)
		errx(2, "see the top of verbs.c for the arguments");
	polls = !strcmp(argv[1], "poll");
	for (int i = 0; i < 2; i++)
		open_end(&ends[i], argv[4 + i]);
	for (int i = 0; i < 2; i++)
		connect_end(&ends[i], &ends[!i]);

	for (long i = 0; i < trips; i++) {
		mark_request(&laps, i);
		if (!strcmp(argv[1], "register"))
			register_buffer(&ends[0]);
		send_message(&ends[0], &ends[1]);
		send_message(&ends[1], &ends[0]);
	}
	mark_request(&laps, trips);
	printf("tx=%ld\n", 2 * trips * size);
	print_typical(&laps);
	return 0;
}
