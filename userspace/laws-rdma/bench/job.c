// SPDX-License-Identifier: GPL-2.0-only
#include "laws-rdma/bench/job.h"

enum ibv_qp_type carrier_type(enum carrier carrier)
{
	if (carrier == CARRIER_UD_SEND)
		return IBV_QPT_UD;
	return carrier >= CARRIER_UC_SEND ? IBV_QPT_UC : IBV_QPT_RC;
}

bool can_carry(const struct abilities *can, enum carrier carrier, bool inlined, uint64_t bytes)
{
	if (inlined && bytes > can->max_inline)
		return false;
	if (carrier_type(carrier) == IBV_QPT_UD)
		return can->has_ud && bytes <= can->mtu;
	return carrier_type(carrier) == IBV_QPT_RC || can->has_uc;
}

static bool within(uint64_t value, uint64_t least, uint64_t most)
{
	return value >= least && value <= most;
}

static const char *trial_problem(const struct job *job)
{
	if (job->size != 2 || job->design >= NR_DESIGNS || job->pattern >= NR_PATTERNS ||
	    (design_is_raw(job->design) && job->pattern == PATTERN_EXCHANGE))
		return "an unknown trial";
	if (!within(job->bytes, 1, MAX_MESSAGE))
		return "a message size out of range";
	if (design_is_strided(job->design) ? !within(job->block, 1, job->bytes) : job->block != 0)
		return "a block size out of range";
	if (job->miss_percent > 100 || job->compute_ns > NS_PER_S)
		return "a setting out of range";
	return NULL;
}

const char *job_problem(const struct job *job, const struct abilities *can)
{
	if (!within(job->size, 2, MAX_RANKS) || !within(job->rank, 1, job->size - 1))
		return "a rank out of range";
	if (job->spin > 1 || job->inlined > 1 || !within(job->max_sge, 1, can->max_sge))
		return "a setting out of range";
	if (!within(job->count, 1, job->kind == JOB_TRIAL ? MAX_COUNT : MAX_ROUNDS) ||
	    !within(job->batches, 1, MAX_BATCHES))
		return "a count out of range";

	switch (job->kind) {
	case JOB_LOP:
		if (!within(job->bytes, 1, MAX_SMALL_MESSAGE))
			return "a message size out of range";
		if (job->carrier >= NR_CARRIERS ||
		    !can_carry(can, job->carrier, job->inlined, job->bytes))
			return "a transport that this adapter lacks";
		return NULL;
	case JOB_BARRIER:
		return within(job->ways, 1, MAX_RANKS) ? NULL : "a barrier out of range";
	case JOB_TRIAL:
		return trial_problem(job);
	default:
		return "an unknown job";
	}
}
