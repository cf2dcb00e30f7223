// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/measurements.h"

#define HEADER_BYTES 86 /* Ethernet, IPv6, and TCP with timestamps */
#define NOMINAL_ABOVE 1.05
#define LIMITING_SHARE 0.1 /* of the wire's bytes */

/* Below these, an idle host's chatter would pass for its workload. */
#define MIN_BYTES 16384.0
#define MIN_O_CPUS 0.001
#define MIN_LINK_BYTES_PER_S 100e3

#define POLLING_EMPTY_SHARE 0.95 /* of calls */
#define POLLING_SPIN_SHARE 0.3	 /* of o */
#define POLLING_O_CPUS 0.1
#define POLLING_EVENTS_PER_S 10
#define POLLING_APP_SHARE 0.5 /* of one CPU */

static double net_of_self(uint64_t all, uint64_t self)
{
	return all > self ? (double)(all - self) : 0;
}

static void measure_cpus(struct report *r)
{
	const struct interval *in = r->interval;
	struct state_time a = interval_class(in, LAWS_CLASS_APP);
	struct state_time o = interval_class(in, LAWS_CLASS_OVERHEAD);
	struct state_time idle = interval_class(in, LAWS_CLASS_IDLE);
	struct state_time deferred = counts_deferred_time(&in->counts);
	double cpus_per_ns = (1 - in->steal) / (in->watched_s * NS_PER_S);

	r->usable_cpus = in->cpus * (1 - in->steal);
	r->a_cpus = net_of_self(a.all, a.self) * cpus_per_ns;
	r->o_cpus = net_of_self(o.all, o.self) * cpus_per_ns;
	r->self_cpus = (double)(a.self + o.self + idle.self) * cpus_per_ns;
	r->busy = (double)(a.all + o.all) / (double)(a.all + o.all + idle.all);
	r->task_cpus = r->a_cpus + r->o_cpus -
		       net_of_self(deferred.all, deferred.self) * cpus_per_ns;
	r->in_tasks = (r->task_cpus - r->a_cpus) / r->o_cpus;
	if (!in->owner)
		return;
	r->busy = fmin((double)(a.all + o.all) / (in->cpus * in->watched_s * NS_PER_S), 1);
	r->estimated_share = (double)deferred.all / (double)o.all;
}

/* The share of a direction's capacity, less what others use, that these bytes fill. */
static double fullness(double bytes, double others, double speed)
{
	return others > 0 ? bytes / (bytes + fmax(speed / 8 - bytes - others, 0)) :
			    8 * bytes / speed;
}

static void measure_links(struct report *r, double given_speed)
{
	const struct interval *in = r->interval;

	r->links = must(calloc(in->nr_links + 1, sizeof(*r->links)));
	for (size_t i = 0; i < in->nr_links; i++) {
		const struct link_usage *usage = &in->links[i];
		struct link_report *link = &r->links[i];
		double bytes = usage->rx_bytes + usage->tx_bytes;
		double all_bits = 8 * fmax(usage->rx_bytes + usage->others_rx_bytes,
					   usage->tx_bytes + usage->others_tx_bytes);

		link->usage = usage;
		link->bits = 8 * fmax(usage->rx_bytes, usage->tx_bytes);
		link->stated_speed = isnan(given_speed) ? usage->speed : given_speed;
		link->speed = all_bits > NOMINAL_ABOVE * link->stated_speed ? NAN :
									      link->stated_speed;
		link->utilization =
			isnan(link->speed) ?
				NAN :
				fmax(fullness(usage->rx_bytes, usage->others_rx_bytes, link->speed),
				     fullness(usage->tx_bytes, usage->others_tx_bytes,
					      link->speed));
		/* One unreadable link makes the total unknown, and with it the limiting link. */
		r->link_bytes += bytes;
		r->link_payload += fmax(bytes - HEADER_BYTES * usage->packets, 0);
	}
}

/* A link of unknown speed may be the fullest, so it wins. */
static bool is_fuller(const struct link_report *link, const struct link_report *other)
{
	if (isnan(link->speed) != isnan(other->speed))
		return isnan(link->speed);
	return isnan(link->speed) ? link->bits > other->bits :
				    link->utilization > other->utilization;
}

static const struct link_report *find_limiting_link(const struct report *r)
{
	const struct link_report *limiting = NULL;
	size_t nr_links = r->interval->nr_links;
	/* More than ten links can share the traffic so evenly that none has a tenth. */
	double least = r->link_bytes * fmin(LIMITING_SHARE, 0.999 / (double)nr_links);

	for (size_t i = 0; i < nr_links; i++) {
		const struct link_report *link = &r->links[i];
		double bytes = link->usage->rx_bytes + link->usage->tx_bytes;

		if (bytes > 0 && bytes >= least && (!limiting || is_fuller(link, limiting)))
			limiting = link;
	}
	return limiting;
}

double report_state_ns(const struct report *r, enum laws_state id)
{
	const struct interval *in = r->interval;

	return net_of_self(in->counts.state[id].all, in->counts.state[id].self) * (1 - in->steal);
}

static void measure_transports(struct report *r)
{
	const struct interval *in = r->interval;
	const uint64_t *counter = in->counts.counter;
	double all = r->o_cpus * in->watched_s * NS_PER_S, rdma = 0;

	for (int id = LAWS_STATE_RDMA_POST; id <= LAWS_STATE_RDMA_SOFT; id++)
		rdma += report_state_ns(r, id);
	r->has_rdma = in->rdma.nr_devices || rdma > 0;
	r->tcp = (struct transport){ "tcp", (double)tcp_bytes(counter),
				     (double)(counter[LAWS_C_TCP_TX_CALLS] +
					      counter[LAWS_C_TCP_RX_CALLS] -
					      counter[LAWS_C_TCP_EMPTY_CALLS]),
				     fmax(all - rdma, 0) };
	r->rdma = (struct transport){ "rdma", in->rdma.tx_bytes + in->rdma.rx_bytes,
				      in->rdma.messages, in->rdma.counted ? rdma : NAN };
}

/* RDMA bytes that are unknown can be left out only where they cost next to nothing. */
static double rdma_bytes_per_s(const struct report *r)
{
	bool negligible = isnan(r->rdma.bytes) && !(r->rdma.o_ns > 0.05 * r->tcp.o_ns);

	return negligible ? 0 : r->rdma.bytes / r->interval->watched_s;
}

double report_linkward_bytes(const struct report *r)
{
	const struct interval *in = r->interval;
	uint64_t remote = in->host_remote_bytes;

	if (in->link_is_local)
		return (double)(in->host_bytes - remote) / in->watched_s;
	return (double)remote / in->watched_s + fmax(rdma_bytes_per_s(r), 0);
}

static void measure_bytes(struct report *r)
{
	const struct interval *in = r->interval;
	double explained = report_linkward_bytes(r);

	r->bytes = r->tcp.bytes / in->watched_s + rdma_bytes_per_s(r);
	r->bytes_from_links = r->link_bytes >= MIN_LINK_BYTES_PER_S &&
			      (explained == 0 || explained < r->link_payload / 2);
	/* The links' bytes replace those of the sockets that use them, and of no others. */
	if (r->bytes_from_links)
		r->bytes = r->link_bytes + fmax(r->bytes - explained, 0);
}

/* Returns the background. Where there is none, the busy periods say more than the line does. */
static double follow_line(double *cpus, struct line line, double bytes)
{
	if (line.background > 0 && line.slope * bytes < *cpus)
		*cpus = line.slope * bytes;
	else if (line.background > 0)
		return 0;
	return line.background;
}

/* Work that does not grow with the load is no cost per byte, but it does use up CPUs. */
static void take_out_background(struct report *r, const struct history *history)
{
	r->background_a = follow_line(&r->a_cpus, history->a, r->bytes);
	r->background_o = follow_line(&r->o_cpus, history->o, r->bytes);
	r->usable_cpus = fmax(r->usable_cpus - fmax(r->background_a, 0) - fmax(r->background_o, 0),
			      r->a_cpus + r->o_cpus);
	measure_transports(r);
}

/* Verbs traffic that passes by the kernel, with no waiting for events, beside a busy CPU. */
static bool verbs_are_polled(const struct report *r)
{
	const struct interval *in = r->interval;

	return in->rdma.bypassed && !(r->rdma.bytes < r->tcp.bytes) &&
	       in->rdma.user_events < POLLING_EVENTS_PER_S * in->watched_s &&
	       in->most_app > POLLING_APP_SHARE;
}

static enum traffic judge_traffic(const struct report *r)
{
	const uint64_t *counter = r->interval->counts.counter;
	double calls = (double)(counter[LAWS_C_TCP_TX_CALLS] + counter[LAWS_C_TCP_RX_CALLS]);
	double o_ns = (double)interval_class(r->interval, LAWS_CLASS_OVERHEAD).all;

	if (r->bytes == 0)
		return TRAFFIC_NONE;
	if (r->bytes * r->interval->watched_s < MIN_BYTES)
		return TRAFFIC_LITTLE;
	if (verbs_are_polled(r))
		return TRAFFIC_POLLED;
	if (r->o_cpus < MIN_O_CPUS)
		return TRAFFIC_LITTLE;
	if (((double)counter[LAWS_C_TCP_EMPTY_CALLS] > POLLING_EMPTY_SHARE * calls ||
	     (double)counter[LAWS_C_SPIN_NS] > POLLING_SPIN_SHARE * o_ns) &&
	    r->o_cpus > POLLING_O_CPUS)
		return TRAFFIC_POLLED;
	return TRAFFIC_ENOUGH;
}

static double find_wire_share(const struct report *r)
{
	const struct interval *in = r->interval;
	struct state_time o = interval_class(in, LAWS_CLASS_OVERHEAD);
	double local = fmin(net_of_self(o.local, o.local_self) / net_of_self(o.all, o.self), 1);
	double linkward = report_linkward_bytes(r);
	double share = in->link_is_local ? local : 1 - local;

	/* Timers and listeners do not say whose they are, so go by bytes where those are clear. */
	if (r->bytes_from_links)
		return share;
	if (linkward == 0)
		return 0;
	if (in->link_is_local ? !in->host_remote_bytes && !r->has_rdma :
				in->host_remote_bytes == in->host_bytes)
		share = 1;

	/* Payload that no link carried went over veth or a bridge. Counters may lag by a tenth. */
	return r->link_bytes < 0.9 * linkward ? share * r->link_bytes / linkward : share;
}

static void find_ratios(struct report *r)
{
	r->traffic = judge_traffic(r);
	if (r->traffic == TRAFFIC_NONE || r->o_cpus == 0) {
		r->limiting = r->traffic == TRAFFIC_POLLED ? find_limiting_link(r) : NULL;
		return;
	}

	r->a = r->a_cpus * NS_PER_S / r->bytes;
	r->o = r->o_cpus * NS_PER_S / r->bytes;
	r->wire_share = find_wire_share(r);
	if (r->wire_share > 0)
		r->limiting = find_limiting_link(r);
	if (r->traffic == TRAFFIC_POLLED)
		return;

	r->gamma = r->a_cpus / r->o_cpus;
	if (r->limiting)
		r->sigma = r->limiting->utilization / (r->o_cpus / r->usable_cpus);
}

double report_host_bit_rate(const struct report *r)
{
	return r->limiting ? r->limiting->bits / (r->o_cpus / r->usable_cpus) : NAN;
}

static struct range benefit_range(struct ratios ratios)
{
	double benefit = laws_predict(ratios).benefit;

	return isnan(ratios.sigma) ? laws_benefit_bounds(ratios) :
				     (struct range){ benefit, benefit };
}

struct offload report_judge_offload(const struct report *r, const char *name, struct ratios ratios,
				    bool fixed_rate)
{
	struct offload offload = { name, ratios, { .benefit = NAN }, { NAN, NAN }, NAN };
	/* SMT siblings may add nothing to their cores, but the CPUs do at least today's work. */
	double weakest = fmax(r->interval->cores / r->interval->cpus, r->busy);
	struct range weak;

	if (r->traffic != TRAFFIC_ENOUGH)
		return offload;

	offload.prediction = laws_predict(ratios);
	offload.benefit = benefit_range(ratios);
	offload.cpus_freed = (ratios.share - ratios.added) * r->o_cpus;
	/* With nothing offloaded the link's speed does not matter. */
	if (ratios.share == 0 && ratios.added == 0 && ratios.link_gain == 0 && ratios.cpu_gain == 0)
		offload.prediction.benefit = 0;
	if (ratios.share == 0 && !r->limiting)
		offload.prediction.before = offload.prediction.after = LIMIT_HOST;

	ratios.sigma *= weakest;
	if (fixed_rate)
		ratios.alpha *= weakest;
	weak = benefit_range(ratios);
	offload.benefit.low = fmin(offload.benefit.low, weak.low);
	offload.benefit.high = fmax(offload.benefit.high, weak.high);
	return offload;
}

static void add_offload(struct report *r, const char *name, struct ratios ratios, bool fixed_rate)
{
	r->offloads[r->nr_offloads++] = report_judge_offload(r, name, ratios, fixed_rate);
}

static void predict(struct report *r, const struct what_if *what_if)
{
	struct ratios measured = { r->gamma, r->sigma, .quota = r->interval->quota / r->usable_cpus,
				   .in_tasks = r->in_tasks };
	struct ratios ratios = what_if_apply(what_if, measured, r->wire_share,
					     report_host_bit_rate(r));
	struct ratios ideal = ratios;

	ideal.alpha = 0;
	ideal.beta = 1;
	add_offload(r, "ideal", ideal, false);
	if (what_if_has_nic(what_if))
		add_offload(r, "custom", ratios, !isnan(what_if->nic_rate));
	r->rdma_profile = what_if->rdma_profile;
	predict_rdma(r, measured);
	r->change_profile = what_if->change_profile;
	if (r->change_profile)
		predict_change(r, measured);
	if (r->traffic != TRAFFIC_ENOUGH || ratios.share == 0)
		return;

	r->break_even_alpha = ratios.alpha = laws_break_even_alpha(ratios);
	r->break_even_rate = report_host_bit_rate(r) / laws_nic_time(ratios);
}

double report_own_cost(const struct report *r)
{
	const struct interval *in = r->interval;

	return (r->self_cpus * in->covered_s / in->seconds + in->reader_cpus) /
	       (r->busy * r->usable_cpus);
}

double report_load(const struct report *r)
{
	const struct interval *in = r->interval;
	/* An owner has no room to grow on CPUs that others have filled. */
	double idle = (double)interval_class(in->host, LAWS_CLASS_IDLE).all / NS_PER_S /
		      in->watched_s;
	double own = r->busy * in->cpus;
	double load = in->owner ? fmax(r->busy, own / (own + idle)) : r->busy;

	if (in->quota > 0)
		load = fmax(load, r->task_cpus / in->quota);
	return fmax(load, r->limiting ? r->limiting->utilization : NAN);
}

bool report_is_lopsided(const struct report *r)
{
	return !r->interval->owner && r->interval->busiest > 0.9 && r->busy < 0.6;
}

bool report_has_hot_thread(const struct report *r)
{
	const struct interval *in = r->interval;

	return in->hottest.cpus > 0.9 && in->hottest.cpus < 1.1 && report_load(r) < 0.6;
}

void report_make(struct report *r, const struct interval *in, const struct what_if *what_if)
{
	*r = (struct report){ .interval = in };
	r->usable_cpus = r->a_cpus = r->o_cpus = r->self_cpus = r->busy = r->bytes = NAN;
	r->a = r->o = r->gamma = r->sigma = r->wire_share = r->task_cpus = r->estimated_share = NAN;
	r->break_even_alpha = r->break_even_rate = r->background_a = r->background_o = NAN;

	measure_links(r, what_if->link_speed);
	if (!in->gap && in->cpus > 0) {
		measure_cpus(r);
		measure_transports(r);
		measure_bytes(r);
		if (in->history && in->history->path)
			take_out_background(r, in->history);
		find_ratios(r);
	}
	predict(r, what_if);
	add_caveats(r);
	add_rdma_findings(r);
	add_scope_findings(r);
	add_verdict(r);
	add_change_findings(r);
}

void report_free(struct report *r)
{
	free(r->offers);
	r->offers = NULL;
	free(r->links);
	r->links = NULL;
}
