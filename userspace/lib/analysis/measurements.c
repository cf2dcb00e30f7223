// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/measurements.h"
#include "analysis/udp.h"

#define HEADER_BYTES 86	   /* Ethernet, IPv6, and TCP with timestamps */
#define NOMINAL_ABOVE 1.05 /* a link that exceeds its stated speed by this factor misstates it */
#define LIMITING_SHARE 0.1 /* a link with a smaller share of all bytes is not the limit */

#define ON_THE_LINE 0.008 /* a share of the application time */

/* Below these, the background traffic of an idle host could be mistaken for its workload. */
#define MIN_BYTES 16384.0
#define MIN_O_CPUS 0.001
#define MIN_LINK_BYTES_PER_S 100e3

/* Signs of busy polling. */
#define POLLING_EMPTY_SHARE 0.95 /* the share of calls that move no data */
#define POLLING_SPIN_SHARE 0.3	 /* the share of o that is spent spinning */
#define POLLING_O_CPUS 0.1
#define POLLING_EVENTS_PER_S 10
#define POLLING_APP_CPUS 0.5 /* in all, because the scheduler may move a poller around */

static double net_of_self(uint64_t all, uint64_t self)
{
	return all > self ? (double)(all - self) : 0;
}

/* As on a link, an owner has its own part of a quota and what nobody uses. */
static void measure_quota(struct measurements *m, double cpus_per_ns)
{
	const struct interval *in = m->interval;
	double others = (double)in->others_quota_ns * cpus_per_ns;

	m->quota_load = (m->task_cpus + others) / in->quota;
	m->quota_cpus = fmax(in->quota - others, fmin(m->task_cpus, in->quota));
}

static void measure_cpus(struct measurements *m)
{
	const struct interval *in = m->interval;
	struct state_time a = interval_class(in, LAWS_CLASS_APP);
	struct state_time o = interval_class(in, LAWS_CLASS_OVERHEAD);
	struct state_time idle = interval_class(in, LAWS_CLASS_IDLE);
	struct state_time deferred = counts_deferred_time(&in->counts);
	double cpus_per_ns = (1 - in->steal) / (in->watched_s * NS_PER_S);

	m->usable_cpus = in->cpus * (1 - in->steal);
	m->a_cpus = net_of_self(a.all, a.self) * cpus_per_ns;
	m->o_cpus = net_of_self(o.all, o.self) * cpus_per_ns;
	/* This program's CPU time includes the softirqs that interrupt it, so it can exceed a. */
	m->self_cpus = (fmin((double)a.self, (double)a.all) + fmin((double)o.self, (double)o.all) +
			(double)idle.self) *
		       cpus_per_ns;
	m->busy = (double)(a.all + o.all) / (double)(a.all + o.all + idle.all);
	m->task_cpus = m->a_cpus + m->o_cpus -
		       net_of_self(deferred.all, deferred.self) * cpus_per_ns;
	m->in_tasks = (m->task_cpus - m->a_cpus) / m->o_cpus;
	if (!in->owner)
		return;
	m->busy = fmin((double)(a.all + o.all) / (in->cpus * in->watched_s * NS_PER_S), 1);
	m->estimated_share = (double)deferred.all / (double)o.all;
	if (in->quota > 0)
		measure_quota(m, cpus_per_ns);
}

/* The share of a direction's capacity, less what others use, that these bytes fill. */
static double utilization_of(double bytes, double others, double speed)
{
	return others > 0 ? bytes / (bytes + fmax(speed / 8 - bytes - others, 0)) :
			    8 * bytes / speed;
}

static void measure_links(struct measurements *m, double given_speed)
{
	const struct interval *in = m->interval;

	m->links = must(calloc(in->nr_links + 1, sizeof(*m->links)));
	for (size_t i = 0; i < in->nr_links; i++) {
		const struct link_usage *usage = &in->links[i];
		struct link_load *link = &m->links[i];
		double bytes = usage->rx_bytes + usage->tx_bytes;
		double all_bits = 8 *
				  fmax((usage->rx_bytes + usage->others_rx_bytes) * usage->rx_skew,
				       (usage->tx_bytes + usage->others_tx_bytes) * usage->tx_skew);

		link->usage = usage;
		link->bits = 8 * fmax(usage->rx_bytes, usage->tx_bytes);
		link->stated_speed = isnan(given_speed) ? usage->speed : given_speed;
		link->speed = all_bits > NOMINAL_ABOVE * link->stated_speed ? NAN :
									      link->stated_speed;
		link->utilization =
			isnan(link->speed) ?
				NAN :
				fmax(utilization_of(usage->rx_bytes, usage->others_rx_bytes,
						    link->speed / usage->rx_skew),
				     utilization_of(usage->tx_bytes, usage->others_tx_bytes,
						    link->speed / usage->tx_skew));
		/* One unreadable link makes the total unknown, and with it the limiting link. */
		m->link_bytes += bytes;
		m->link_payload += fmax(bytes - HEADER_BYTES * usage->packets, 0);
	}
}

/* A link of unknown speed may be the fullest, so it counts as fuller than any other. */
static bool is_fuller(const struct link_load *link, const struct link_load *other)
{
	if (isnan(link->speed) != isnan(other->speed))
		return isnan(link->speed);
	return isnan(link->speed) ? link->bits > other->bits :
				    link->utilization > other->utilization;
}

static const struct link_load *find_limiting_link(const struct measurements *m)
{
	const struct link_load *limiting = NULL;
	size_t nr_links = m->interval->nr_links;
	/* More than ten links can share the traffic so evenly that none has a tenth. */
	double min_bytes = m->link_bytes * fmin(LIMITING_SHARE, 0.999 / (double)nr_links);

	for_each(link, m->links, nr_links) {
		double bytes = link->usage->rx_bytes + link->usage->tx_bytes;

		if (bytes > 0 && bytes >= min_bytes && (!limiting || is_fuller(link, limiting)))
			limiting = link;
	}
	return limiting;
}

static struct transport measure_udp(const struct interval *in, double max_ns)
{
	double ns = 0;

	if (!in->end->has_udp)
		return (struct transport){ "udp", NAN, NAN, NAN };
	for (size_t id = 0; id < MAX_STATES; id++)
		if (in->end->states[id].class == LAWS_CLASS_OVERHEAD)
			ns += interval_state_ns(in, id) * udp_share_of(in, (struct work){ id });
	return (struct transport){ "udp", (double)udp_bytes(in->counts.counter),
				   udp_sent(in).calls + udp_received(in).calls, fmin(ns, max_ns) };
}

static void measure_transports(struct measurements *m)
{
	const struct interval *in = m->interval;
	const uint64_t *counter = in->counts.counter;
	double all = m->o_cpus * in->watched_s * NS_PER_S, rdma = 0;

	for (int id = LAWS_STATE_RDMA_POST; id <= LAWS_STATE_RDMA_SOFT; id++)
		rdma += interval_state_ns(m->interval, id);
	m->has_rdma = in->rdma.nr_devices || rdma > 0;
	m->udp = measure_udp(in, fmax(all - rdma, 0));
	m->tcp = (struct transport){ "tcp", (double)tcp_bytes(counter),
				     (double)(counter[LAWS_C_TCP_TX_CALLS] +
					      counter[LAWS_C_TCP_RX_CALLS] -
					      counter[LAWS_C_TCP_EMPTY_CALLS]),
				     fmax(all - rdma - fmax(m->udp.o_ns, 0), 0) };
	m->rdma = (struct transport){ "rdma", in->rdma.tx_bytes + in->rdma.rx_bytes,
				      in->rdma.messages, in->rdma.counted ? rdma : NAN };
}

/* Unknown RDMA bytes make the total unknown, unless RDMA takes very little CPU time. */
static double rdma_bytes_per_s(const struct measurements *m)
{
	bool negligible = isnan(m->rdma.bytes) &&
			  !(m->rdma.o_ns > 0.05 * (m->tcp.o_ns + fmax(m->udp.o_ns, 0)));

	return negligible ? 0 : m->rdma.bytes / m->interval->watched_s;
}

double measured_remote_bytes(const struct measurements *m)
{
	const struct interval *in = m->interval;
	uint64_t remote = in->host_remote_bytes;

	if (in->link_is_local)
		return (double)(in->host_bytes - remote) / in->watched_s;
	return ((double)remote - udp_copied_bytes(in)) / in->watched_s +
	       fmax(rdma_bytes_per_s(m), 0);
}

static void measure_bytes(struct measurements *m)
{
	const struct interval *in = m->interval;
	double explained = measured_remote_bytes(m);

	m->bytes = (double)socket_bytes(in->counts.counter) / in->watched_s + rdma_bytes_per_s(m);
	m->traffic = TRAFFIC_NONE;
	measure_handshakes(m);
	m->bytes_from_links = !m->handshakes_only && m->link_bytes >= MIN_LINK_BYTES_PER_S &&
			      (explained == 0 || explained < m->link_payload / 2);
	/* The links' bytes replace the sockets' remote bytes. Local bytes still count. */
	if (m->bytes_from_links)
		m->bytes = m->link_bytes + fmax(m->bytes - explained, 0);
}

/* Work that does not grow with the load is not a cost per byte, but it does reduce capacity. */
static void take_out_background(struct measurements *m, struct background background)
{
	double on_line = background.slope * m->bytes, rest;

	if (isnan(background.cpus))
		return;
	m->background_a = fmin(background.cpus, m->a_cpus);
	m->background_o = 0;
	if (m->background_a == 0)
		return;
	rest = m->a_cpus - m->background_a;
	/* The line rests on more intervals, so it is the better figure if the two agree. */
	m->a_cpus = fabs(on_line - rest) < ON_THE_LINE * m->a_cpus ? on_line : rest;
	m->usable_cpus = fmax(m->usable_cpus - m->background_a, m->a_cpus + m->o_cpus);
}

/* The signs are traffic that bypasses the kernel, few completion events, and a busy application. */
static bool verbs_are_polled(const struct measurements *m)
{
	const struct interval *in = m->interval;

	return in->rdma.bypassed && !(m->rdma.bytes < m->tcp.bytes) &&
	       in->rdma.user_events < POLLING_EVENTS_PER_S * in->watched_s &&
	       interval_state_ns(in->host, LAWS_STATE_APP) >
		       POLLING_APP_CPUS * in->watched_s * NS_PER_S;
}

static enum traffic classify_traffic(const struct measurements *m)
{
	const uint64_t *counter = m->interval->counts.counter;
	double calls = (double)(counter[LAWS_C_TCP_TX_CALLS] + counter[LAWS_C_TCP_RX_CALLS] +
				counter[LAWS_C_UDP_TX_CALLS] + counter[LAWS_C_UDP_RX_CALLS]);
	double empty = (double)(counter[LAWS_C_TCP_EMPTY_CALLS] + counter[LAWS_C_UDP_EMPTY_CALLS]);
	double o_ns = (double)interval_class(m->interval, LAWS_CLASS_OVERHEAD).all;

	if (m->bytes == 0)
		return TRAFFIC_NONE;
	if (m->bytes * m->interval->watched_s < MIN_BYTES || m->handshakes_only)
		return TRAFFIC_LITTLE;
	if (verbs_are_polled(m))
		return TRAFFIC_POLLED;
	if (m->o_cpus < MIN_O_CPUS)
		return TRAFFIC_LITTLE;
	if ((empty > POLLING_EMPTY_SHARE * calls ||
	     (double)counter[LAWS_C_SPIN_NS] > POLLING_SPIN_SHARE * o_ns) &&
	    m->o_cpus > POLLING_O_CPUS)
		return TRAFFIC_POLLED;
	return TRAFFIC_ENOUGH;
}

double measured_remote_share(const struct measurements *m)
{
	const struct interval *in = m->interval;
	struct state_time o = interval_class(in, LAWS_CLASS_OVERHEAD);
	double local = fmin(net_of_self(o.local, o.local_self) / net_of_self(o.all, o.self), 1);
	double remote = measured_remote_bytes(m);
	double share = in->link_is_local ? local : 1 - local;

	/* Timers and listeners are neither local nor remote, so use the bytes if they all agree. */
	if (m->bytes_from_links)
		return share;
	if (remote == 0)
		return 0;
	if (in->link_is_local ? !in->host_remote_bytes && !m->has_rdma :
				in->host_remote_bytes == in->host_bytes)
		return 1;
	return share;
}

bool measured_links_are_hidden(const struct measurements *m)
{
	const struct measurements *host = m->host;

	return host->interval->end->hidden_ports && host->traffic != TRAFFIC_UNKNOWN &&
	       host->link_bytes + MIN_LINK_BYTES_PER_S < 0.9 * measured_remote_bytes(host);
}

static double find_wire_share(const struct measurements *m)
{
	double share = measured_remote_share(m), remote = measured_remote_bytes(m);

	if (measured_links_are_hidden(m))
		return share;
	/* Payload that no link carried went over veth or a bridge. Counters may lag by a tenth. */
	return !m->bytes_from_links && m->link_bytes < 0.9 * remote ?
		       share * m->link_bytes / remote :
		       share;
}

static void find_ratios(struct measurements *m)
{
	m->traffic = classify_traffic(m);
	if (m->traffic == TRAFFIC_NONE || m->o_cpus == 0) {
		m->limiting = m->traffic == TRAFFIC_POLLED ? find_limiting_link(m) : NULL;
		return;
	}

	m->a = m->a_cpus * NS_PER_S / m->bytes;
	m->o = m->o_cpus * NS_PER_S / m->bytes;
	m->wire_share = find_wire_share(m);
	if (m->wire_share > 0 && !measured_links_are_hidden(m))
		m->limiting = find_limiting_link(m);
	if (m->traffic == TRAFFIC_POLLED)
		return;

	m->gamma = m->a_cpus / m->o_cpus;
	if (m->limiting)
		m->sigma = m->limiting->utilization / (m->o_cpus / m->usable_cpus);
}

double measured_host_bit_rate(const struct measurements *m)
{
	return m->limiting ? m->limiting->bits / (m->o_cpus / m->usable_cpus) : NAN;
}

double measured_own_cost(const struct measurements *m)
{
	const struct interval *in = m->interval;

	return (m->self_cpus * in->covered_s / in->seconds + in->reader_cpus) /
	       (m->busy * m->usable_cpus);
}

double measured_busy_cpus(const struct measurements *m)
{
	return m->busy * m->interval->cpus;
}

double measured_load(const struct measurements *m)
{
	const struct interval *in = m->interval;
	/* An owner can grow only into idle time, not into the time that others use. */
	double idle = (double)interval_class(in->host, LAWS_CLASS_IDLE).all / NS_PER_S /
		      in->watched_s;
	double own = measured_busy_cpus(m);
	double load = in->owner ? fmax(m->busy, own / (own + idle)) : m->busy;

	if (in->quota > 0)
		load = fmax(load, m->quota_load);
	return fmax(load, m->limiting ? m->limiting->utilization : NAN);
}

bool measured_one_cpu_full(const struct measurements *m)
{
	return !m->interval->owner && m->interval->max_busy_share > 0.9 && m->busy < 0.6;
}

bool measured_one_thread_full(const struct measurements *m)
{
	const struct interval *in = m->interval;

	return in->busiest_process.cpus > 0.9 && in->busiest_process.cpus < 1.1 &&
	       measured_load(m) < 0.6;
}

bool measured_needs_spreading(const struct measurements *m)
{
	return (measured_one_cpu_full(m) && measured_load(m) < NEARLY_FULL) ||
	       (measured_one_thread_full(m) && m->interval->busiest_process.one_thread);
}

double measured_tunnel_share(const struct measurements *m)
{
	const struct interval *in = m->interval;
	struct state_time o = interval_class(in, LAWS_CLASS_OVERHEAD);
	struct state_time tunnel = in->counts.state[LAWS_STATE_NET_TUNNEL];

	if (!*in->end->states[LAWS_STATE_NET_TUNNEL].name)
		return NAN;
	return (double)delta(tunnel.self, tunnel.all) / (double)delta(o.self, o.all);
}

double measured_other_protocols_ns(const struct measurements *m)
{
	const struct interval *in = m->interval;
	double net_rx = interval_state_ns(in, LAWS_STATE_NET_RX);
	double not_tcp = (double)in->counts.counter[LAWS_C_NOT_TCP_NS];

	return fmax(not_tcp - net_rx * udp_share_of(in, (struct work){ LAWS_STATE_NET_RX }), 0) +
	       interval_state_ns(in, LAWS_STATE_NET_TUNNEL);
}

double measured_sent_share(const struct measurements *m)
{
	const uint64_t *counter = m->interval->counts.counter;

	return (double)(counter[LAWS_C_TCP_TX_BYTES] + counter[LAWS_C_UDP_TX_BYTES]) /
	       (double)socket_bytes(counter);
}

double measured_call_bytes(const struct measurements *m)
{
	const struct counts *c = &m->interval->counts;
	bool sends = measured_sent_share(m) >= 0.5;
	struct udp_direction udp = sends ? udp_sent(m->interval) : udp_received(m->interval);
	uint64_t calls = sends ? delta(c->tx_sizes[0], c->counter[LAWS_C_TCP_TX_CALLS]) :
				 delta(c->rx_sizes[0], c->counter[LAWS_C_TCP_RX_CALLS]);

	return ((double)c->counter[sends ? LAWS_C_TCP_TX_BYTES : LAWS_C_TCP_RX_BYTES] + udp.bytes) /
	       ((double)calls + fmax(udp.calls, 0));
}

void measurements_make(struct measurements *m, const struct interval *in,
		       const struct measurements *host, double link_speed)
{
	*m = (struct measurements){ .interval = in, .host = host ?: m, .peers = PEERS_UNKNOWN };
	m->usable_cpus = m->a_cpus = m->o_cpus = m->self_cpus = m->busy = m->bytes = NAN;
	m->a = m->o = m->gamma = m->sigma = m->wire_share = m->task_cpus = m->estimated_share = NAN;
	m->background_a = m->background_o = NAN;

	measure_links(m, link_speed);
	if (in->gap || in->unlisted || !(in->cpus > 0))
		return;
	measure_cpus(m);
	measure_transports(m);
	measure_bytes(m);
	m->peers = peers_of(in);
	if (in->history && in->history->path)
		take_out_background(m, in->history->background);
	find_ratios(m);
}

void measurements_add_breakdown(struct measurements *m)
{
	breakdown_make(&m->breakdown, m->interval, m->a, m->o,
		       m->traffic == TRAFFIC_ENOUGH ? m->host->bytes : NAN);
	if (m->trusts_flags)
		m->software =
			(struct software_work){ .encrypts_packets = m->software.encrypts_packets };
	else
		m->software = m->host == m ? software_work_of(m) : m->host->software;
}

void measurements_free(struct measurements *m)
{
	free(m->links);
	m->links = NULL;
}

double measured_calls(const struct measurements *m)
{
	return m->interval->end->sampled_only || m->traffic == TRAFFIC_UNKNOWN ?
		       NAN :
		       m->tcp.messages / m->interval->watched_s;
}

double measured_socket_calls(const struct measurements *m)
{
	return measured_calls(m) + fmax(m->udp.messages, 0) / m->interval->watched_s;
}

double measured_udp_share(const struct measurements *m)
{
	return m->udp.o_ns / (m->o_cpus * m->interval->watched_s * NS_PER_S);
}

double measured_packets(const struct measurements *m)
{
	double packets = 0;

	for_each(link, m->interval->links, m->interval->nr_links)
		packets += link->packets;
	return packets;
}

double measured_connections(const struct measurements *m)
{
	const uint64_t *counter = m->interval->counts.counter;

	if (isnan(measured_calls(m)))
		return NAN;
	return (double)(counter[LAWS_C_TCP_CONNECTS] + counter[LAWS_C_TCP_ACCEPTS]) /
		       m->interval->watched_s +
	       m->failed_connections;
}
