// SPDX-License-Identifier: GPL-2.0-only
/* Compares the network time in the module's ledger with the share of stack samples in network code. */
#include <math.h>
#include <stdlib.h>

#include "advice/cross_checks/cross_check.h"
#include "util/format.h"

#define MIN_SAMPLES 100
#define STANDARD_ERRORS 4

/* The two draw the edges of a system call in slightly different places. A share of the busy time. */
#define TOLERANCE 0.1

/* Network overhead, as shares of the host's busy time. */
struct shares {
	double counted;
	double hidden; /* the part of that which samples cannot always see */
	double sampled, samples;
	double sampled_in[MAX_STATES];
};

/* A sample that falls in an interrupt handler may be taken late, in whatever runs next. */
static bool may_hide_from_samples(size_t id)
{
	return id == LAWS_STATE_NET_IRQ || is_rdma_state(id);
}

static struct shares find_shares(const struct interval *host)
{
	struct shares s = {};
	double busy = 0;
	struct mix mix;

	mix_make(&mix, host);
	for (size_t id = 0; id < MAX_STATES; id++) {
		double ns = (double)host->host_work_ns[id];

		busy += mix.states[id].class == LAWS_CLASS_IDLE ? 0 : ns;
		s.counted += mix_is_overhead(&mix, id) ? ns : 0;
		s.hidden += may_hide_from_samples(id) ? ns : 0;
		s.sampled_in[id] = mix.in_state[id] / mix.all;
	}
	s.counted /= busy;
	s.hidden /= busy;
	s.sampled = mix.of_o / mix.all;
	s.samples = mix.all;
	free(mix.entries);
	return s;
}

static bool find(const struct predictions *p, struct disagreement *d)
{
	const struct interval *host = p->measured->interval->host;
	struct shares s;
	double limit;

	if (!p->measured->breakdown.attempted || host->end->sampled_only)
		return false;
	s = find_shares(host);
	limit = TOLERANCE + STANDARD_ERRORS * sqrt(fmax(s.counted * (1 - s.counted),
							s.sampled * (1 - s.sampled)) /
						   s.samples);
	if (s.samples < MIN_SAMPLES || p->measured->traffic != TRAFFIC_ENOUGH ||
	    !(s.sampled > s.counted + limit || s.sampled < s.counted - s.hidden - limit))
		return false;

	APPEND(d->finding,
	       "The module counted %s of the busy CPU time as network overhead, but %s of the stack samples were in network code.",
	       format_percent(s.counted).text, format_percent(s.sampled).text);
	APPEND(d->next_step, "%s",
	       s.sampled > s.counted ?
		       "The module may miss some work on this host. Run 'laws doctor', and compare with 'laws --no-module'." :
		       "The samples may miss some CPUs, or have truncated stacks. Run 'laws doctor', and compare with 'perf record -a -g'.");
	return true;
}

/* A scope keeps its share of the host's time in the state, because that chooses its samples. */
static void set_state(struct interval *in, size_t id, double ns)
{
	double share = (double)in->counts.state[id].all / (double)in->host_state_ns[id];

	in->counts.state[id] = (struct state_time){ (uint64_t)fmin(fmax(ns, 0), 0x1p63) };
	in->host_state_ns[id] = (uint64_t)fmin(fmax(ns, 0) / (share > 0 ? share : 1), 0x1p63);
}

/* Within the overhead, and within the rest, each state gets the share that it has of the samples. */
static void divide_time(struct interval *in, const struct shares *s, double o_share)
{
	double busy_ns = (double)(interval_class(in, LAWS_CLASS_APP).all +
				  interval_class(in, LAWS_CLASS_OVERHEAD).all);

	for (size_t id = 0; id < MAX_STATES; id++) {
		enum laws_class class = in->end->states[id].class;

		if (class == LAWS_CLASS_APP)
			set_state(in, id,
				  busy_ns * (1 - o_share) * s->sampled_in[id] / (1 - s->sampled));
		else if (class == LAWS_CLASS_OVERHEAD && !may_hide_from_samples(id))
			set_state(in, id, busy_ns * o_share * s->sampled_in[id] / s->sampled);
	}
}

/* The busy time stays the same. The side that the samples find smaller shrinks in proportion. */
static void believe_other(struct measurements *m, struct interval *in,
			  const struct measurements *original)
{
	struct shares s = find_shares(original->interval->host);
	double busy = m->a_cpus + m->o_cpus;
	double o_cpus = s.sampled < s.counted ?
				m->o_cpus * (fmax(s.sampled, 1 / s.samples) + s.hidden) /
					s.counted :
				busy - m->a_cpus * (1 - s.sampled) / (1 - s.counted);

	divide_time(in, &s, o_cpus / busy);
	m->sigma *= m->o_cpus / o_cpus;
	m->o *= o_cpus / m->o_cpus;
	m->o_cpus = o_cpus;
	m->a_cpus = busy - o_cpus;
	m->gamma = m->a_cpus / o_cpus;
	m->a = m->gamma * m->o;
}

const struct cross_check check_time_disagrees = { find, believe_other };
