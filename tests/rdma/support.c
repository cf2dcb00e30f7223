// SPDX-License-Identifier: GPL-2.0-only
/* Records the calls to the verbs library, and generates and verifies test data. */
#include <string.h>

#include "check.h"

struct verbs_log verbs_log;

static int (*real_post_send)(struct ibv_qp *, struct ibv_send_wr *, struct ibv_send_wr **);

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
	verbs_log.writes += request->opcode == IBV_WR_RDMA_WRITE ||
			    request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
	for (int i = 0; i < request->num_sge; i++) {
		const struct ibv_sge *sge = &request->sg_list[i];

		/* An inline request copies its data, so it does not count as zero-copy. */
		if (sge->addr >= verbs_log.user_start && sge->addr < verbs_log.user_end &&
		    !(request->send_flags & IBV_SEND_INLINE))
			verbs_log.user_bytes += sge->length;
	}
	return real_post_send(qp, request, bad);
}

void verbs_log_start(struct adapter *adapter)
{
	real_post_send = adapter->context->ops.post_send;
	adapter->context->ops.post_send = post_send;
}

/* The linker option --wrap redirects calls of ibv_reg_mr() to this function. */
struct ibv_mr *__wrap_ibv_reg_mr(struct ibv_pd *pd, void *start, size_t size, int access);

struct ibv_mr *__wrap_ibv_reg_mr(struct ibv_pd *pd, void *start, size_t size, int access)
{
	verbs_log.registrations++;
	return ibv_reg_mr_iova2(pd, start, size, (uintptr_t)start, access);
}

void peer_link_open(struct peer_link *peer, struct comm *comm, enum design design)
{
	cq_open(&peer->cq, comm->adapter, comm->busy_poll, CHANNEL_COMPLETIONS);
	peer->channel = channel_open(comm, &peer->cq, !comm->rank, design);
}

void peer_link_close(struct peer_link *peer)
{
	channel_close(peer->channel);
	cq_close(&peer->cq);
}

/* Works on whole words, because guests are slow. Returns the offset of the first difference. */
static size_t fill_or_compare(struct span span, uint64_t state, bool writing)
{
	size_t block = span.block ?: span.length;

	for (size_t done = 0; done < span.length; done += block, span.start += span.stride) {
		size_t length = min_u64(block, span.length - done), at = 0;

		for (; at < length; at += sizeof(state)) {
			uint64_t word, *place = (uint64_t *)(span.start + at);

			state = state * 6364136223846793005ULL + 1442695040888963407ULL;
			word = state ^ state >> 29;
			if (length - at < sizeof(word) && writing)
				memcpy(place, &word, length - at);
			else if (writing)
				memcpy(place, &word, sizeof(word));
			else if (length - at < sizeof(word) ?
					 memcmp(place, &word, length - at) != 0 :
					 memcmp(place, &word, sizeof(word)) != 0)
				return done + at;
		}
		for (at = length; !writing && at < (span.block ? span.stride : length + 1); at++)
			if (span.start[at])
				return done + at;
	}
	return SIZE_MAX;
}

void fill(struct span span, uint64_t seed)
{
	fill_or_compare(span, seed, true);
}

void verify(struct span span, uint64_t seed, const char *what)
{
	size_t wrong = fill_or_compare(span, seed, false);

	EXPECT(wrong == SIZE_MAX, "%s: a message of %zu bytes is wrong at byte %zu", what,
	       span.length, wrong);
}
