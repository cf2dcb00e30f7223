// SPDX-License-Identifier: GPL-2.0-only
/* Adds up a profile's stacks. A first pass finds out how they are written. */
#include <stdlib.h>
#include <string.h>

#include "collect/sampler/attribution.h"
#include "store/folded/lines.h"
#include "store/folded/period.h"
#include "store/folded/profile.h"
#include "store/folded/stack.h"

#define NEARLY_ALL 0.9
#define NO_CALLERS \
	"it has only single kernel functions, without their callers; record call graphs, with " HOW_TO_RECORD

/*
 * Few stacks are as deep as the deepest, unless a limit cut them. The usual limit of 127 frames
 * only removes outer frames of the application.
 */
#define MIN_STACKS_AT_LIMIT 20
#define MAX_HARMFUL_LIMIT 32

struct reader {
	struct folded_lines lines;
	struct folded_names names;
	struct folded_stack stack; /* the current one */

	struct kernel_signs signs;
	long direction; /* positive if most stacks start with the outermost frame */
	size_t max_depth, nr_deepest;

	struct attribution attribution;
	double shared_weight[NR_SHARED_CODE];
	struct folded_period period;
	double total, busy;
	double in_named_kernel, switching;
	bool has_callers; /* some kernel stack has more than one frame */
	struct coverage {
		double all, truncated;
	} kernel, network; /* busy time only */
};

static bool split_stack(struct reader *r, const struct folded_line *line)
{
	const char *at = line->stack, *end = at + line->length;

	for (r->stack.count = 0; at < end;) {
		const char *next = memchr(at, ';', (size_t)(end - at)) ?: end;

		if (next > at && !folded_names_find(&r->names, at, (size_t)(next - at),
						    PUSH(r->stack.frames, r->stack.count)))
			return false;
		at = next + 1;
	}
	return true;
}

static const char *survey_stacks(struct reader *r)
{
	struct folded_line line;

	for (const char *at = r->lines.text; folded_lines_next(&r->lines, &at, &line);) {
		if (!split_stack(r, &line))
			return "it names more than 500,000 different functions; profile for a shorter time";
		folded_stack_find_signs(&r->stack, &r->signs);
		r->direction += folded_stack_direction(&r->stack);
		if (r->stack.count > r->max_depth) {
			r->max_depth = r->stack.count;
			r->nr_deepest = 0;
		}
		r->nr_deepest += r->stack.count == r->max_depth;
		r->total += line.weight;
		folded_period_add(&r->period, line.weight);
	}
	if (r->total == 0)
		return "it has no stacks; record some with " HOW_TO_RECORD
		       ", and fold them with " HOW_TO_FOLD;
	/* 'perf report' writes either order, and by default the innermost frame first. */
	if (r->direction < 0 && !r->lines.weight_first)
		return "its stacks start with the innermost function, as in a reversed flame graph; fold them with the outermost first, as stackcollapse-perf.pl does";
	if (r->max_depth <= 2)
		return NO_CALLERS;
	return NULL;
}

static void reverse(struct folded_stack *s)
{
	for (size_t i = 0; i < s->count / 2; i++) {
		struct folded_frame outer = s->frames[i];

		s->frames[i] = s->frames[s->count - 1 - i];
		s->frames[s->count - 1 - i] = outer;
	}
}

static void add_work(struct folded_profile *p, struct work work, double weight)
{
	if (work.state == LAWS_STATE_IDLE)
		p->idle += weight;
	else if (work.state > LAWS_STATE_KERNEL)
		p->overhead[work.part][work.unit][work.subpart] += weight;
	else if (work.part != PART_MEASURING)
		p->application[work.part] += weight;
}

static void add_coverage(struct coverage *c, bool is_truncated, double weight)
{
	c->all += weight;
	c->truncated += is_truncated ? weight : 0;
}

static void add_named_kernel(struct reader *r, const struct folded_class *found, double weight)
{
	r->in_named_kernel += weight;
	r->has_callers |= found->has_callers;
	r->switching += found->switches ? weight : 0;
	if (found->class.work.state != LAWS_STATE_IDLE)
		add_coverage(&r->kernel, found->is_truncated, weight);
	if (found->class.work.state > LAWS_STATE_KERNEL)
		add_coverage(&r->network, found->is_truncated, weight);
}

/* 'perf report --max-stack' may remove the inner frames, which leaves the entry point in place. */
static bool is_at_depth_limit(const struct reader *r)
{
	return r->stack.count == r->max_depth && r->max_depth <= MAX_HARMFUL_LIMIT &&
	       r->nr_deepest >= MIN_STACKS_AT_LIMIT;
}

static void add_stack(struct reader *r, struct folded_profile *p, double weight)
{
	struct folded_class found = folded_stack_classify(&r->stack, r->signs);
	struct work work = found.class.work;

	p->nr_stacks++;
	if (work.state != LAWS_STATE_IDLE && work.part != PART_MEASURING)
		r->busy += weight;
	if (work.state == LAWS_STATE_APP) {
		found.is_truncated |= is_at_depth_limit(r);
		p->in_user += found.in_kernel ? 0 : weight;
		*(found.in_kernel ? &p->unnamed_kernel :
				    &p->unnamed_user) += found.is_unnamed ? weight : 0;
	}
	if (found.in_kernel && !found.is_unnamed)
		add_named_kernel(r, &found, weight);
	attribution_add(&r->attribution, found.class, weight);
	if (found.class.is_shared) {
		r->shared_weight[found.class.through] += weight;
	} else {
		add_work(p, work, weight);
	}
}

static void add_stacks(struct reader *r, struct folded_profile *p)
{
	struct folded_line line;

	for (const char *at = r->lines.text; folded_lines_next(&r->lines, &at, &line);) {
		split_stack(r, &line);
		if (r->direction < 0)
			reverse(&r->stack);
		add_stack(r, p, line.weight);
	}
	for (size_t code = 0; code < NR_SHARED_CODE; code++) {
		double network = r->shared_weight[code] *
				 attribution_network_share(&r->attribution, code);

		p->overhead[PART_DRIVER][PER_INTERRUPT][0] += network;
		p->application[PART_UNCLASSIFIED] += r->shared_weight[code] - network;
	}
	p->truncated = r->kernel.truncated;
	p->period = folded_period_estimate(&r->period);
}

static const char *find_problem(const struct reader *r, const struct folded_profile *p)
{
	if (p->unnamed_kernel > r->in_named_kernel)
		return "most of its kernel functions have no names; run perf as root, with kernel.kptr_restrict at 0 or 1, and fold the stacks on the host that recorded them";
	if (r->in_named_kernel == 0)
		return "it has no stacks of the Linux kernel, where network overhead is spent; record as root, with " HOW_TO_RECORD;
	if (r->switching > NEARLY_ALL * (r->total - p->unnamed_kernel))
		return "nearly all of its stacks end in the scheduler, so it shows waiting and not CPU time; record with " HOW_TO_RECORD;
	if (p->idle == r->total)
		return "the CPUs were idle in all of its stacks; record while the server is busy";
	if (r->busy == 0)
		return "its stacks show only idle time and the work of a tracer; record CPU time while the server is busy, with " HOW_TO_RECORD;
	if (!r->has_callers)
		return NO_CALLERS;
	if (r->kernel.truncated > r->kernel.all / 2 || r->network.truncated > r->network.all / 2)
		return "most of its kernel or network stacks are cut short, so they lack the frames that identify network overhead; record and fold whole stacks, without --max-stack, with " HOW_TO_RECORD;
	return NULL;
}

enum status folded_parse_text(const char *text, struct folded_profile *p, struct error *error)
{
	struct reader r = {};
	const char *problem;

	if (folded_lines_open(&r.lines, text, error))
		return STATUS_FAILED;
	*p = (struct folded_profile){ .nr_skipped = r.lines.nr_skipped,
				      .first_skipped = r.lines.first_skipped };
	problem = survey_stacks(&r);
	if (!problem) {
		add_stacks(&r, p);
		problem = find_problem(&r, p);
	}
	folded_names_free(&r.names);
	free(r.stack.frames);
	return problem ? fail(error, STATUS_FAILED, "%s", problem) : STATUS_OK;
}
