// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/socket_class.h"
#include "laws/common/session.h"
#include "laws/try/host.h"

#define MAX_SOCKETS 1024      /* that are read for each window's round-trip time */
#define FRAME_HEADER_BYTES 66 /* Ethernet, IPv4, and TCP with timestamps */
#define MIN_PAYLOAD_SHARE 0.1 /* for traffic of tiny packets */
#define CHECK_PERIOD_NS NS_PER_S
#define CARRIER_PATIENCE_S 30
#define CARRIER_POLL_NS (NS_PER_S / 20)

struct live_host {
	const struct experiment *experiment;
	struct session session;
	struct change *change;
	struct guard *guard;
	enum status status;
	struct error *error;

	bool is_made;
	bool has_switched;	  /* since the latest snapshot */
	struct carriers carriers; /* at the start */
	struct tcp_segments segments;
	int64_t checked_ns, reassured_ns;
};

/* Only a foreground job shows progress. A background job would write over the shell's prompt. */
static void show_progress(const struct live_host *h, bool is_over)
{
	const struct experiment *e = h->experiment;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	fputs("\r\033[K", stderr);
	if (!is_over)
		fprintf(stderr, "Pair %zu of %zu, %s the change (Ctrl-C restores and stops) ",
			e->nr_pairs + 1, e->schedule.nr_pairs, h->is_made ? "with" : "without");
}

static enum status check_devices(struct live_host *h)
{
	enum status status = change_check(h->change, h->is_made, h->error);

	h->checked_ns = monotonic_ns();
	/* If laws was suspended, it is the guard that has changed the settings. */
	if (status)
		return guard_check(h->guard, h->error) ?: status;
	if (!h->session.options->allow_reset &&
	    change_carriers(h->change).changes != h->carriers.changes)
		return fail(
			h->error, STATUS_FAILED,
			"a link went down or came up during the trial; if this driver resets the link for the change, and you can accept that, add --allow-reset");
	return STATUS_OK;
}

/* Returns false if a signal says to stop, or the guard has ended. */
static bool sleep_for(struct live_host *h, int64_t ns)
{
	if (!source_sleep(&h->session.source, monotonic_ns() + ns))
		return false;
	/* The guard's CPU time counts as application time, so it is woken as seldom as is safe. */
	if (monotonic_ns() - h->reassured_ns < CHECK_PERIOD_NS)
		return true;
	h->reassured_ns = monotonic_ns();
	h->status = guard_reassure(h->guard, h->error);
	return !h->status;
}

static bool wait_for_carrier(struct live_host *h)
{
	int64_t deadline = monotonic_ns() + CARRIER_PATIENCE_S * NS_PER_S;

	while (change_carriers(h->change).up < h->carriers.up) {
		h->status = check_devices(h);
		if (!h->status && monotonic_ns() > deadline)
			h->status = fail(
				h->error, STATUS_FAILED,
				"the link did not come back within %d s of a change; check it with 'ip link' and 'dmesg'",
				CARRIER_PATIENCE_S);
		if (h->status || !sleep_for(h, CARRIER_POLL_NS))
			return false;
	}
	return true;
}

static bool set(void *data, bool is_made)
{
	struct live_host *h = data;

	h->status = check_devices(h) ?: guard_switch(h->guard, is_made, h->error);
	h->is_made = is_made;
	h->has_switched = true;
	return !h->status && wait_for_carrier(h);
}

/* The median among the sockets that moved data in the window, in seconds, or NAN. */
static double read_rtt(double window_s)
{
	struct sock_diag *diag = must(calloc(1, sizeof(*diag)));
	double rtts[MAX_SOCKETS];
	struct tcp_socket socket;
	size_t count = 0;

	sock_diag_dump(diag);
	for (size_t i = 0; i < MAX_SOCKETS && sock_diag_next(diag, &socket); i++)
		if (socket.rtt_us && socket.idle_ms <= 1000 * window_s && !socket_is_local(&socket))
			rtts[count++] = socket.rtt_us / 1e6;
	sock_diag_close(diag);
	free(diag);
	return median_of(rtts, count);
}

static bool take_snapshot(struct live_host *h)
{
	h->status = source_next(&h->session.source, h->error);
	h->segments = read_tcp_segments("");
	return !h->status;
}

/*
 * Without the sockets' bytes, the links' must do. Many drivers count headers for each frame without
 * an offload, but once for a whole packet with it, which would look like a fall in throughput.
 */
static double link_payload_of(const struct measurements *m)
{
	if (!m->bytes_from_links)
		return measured_remote_bytes(m);
	return fmax(m->link_bytes - FRAME_HEADER_BYTES * measured_packets(m),
		    MIN_PAYLOAD_SHARE * m->link_bytes);
}

static enum status count_window(struct live_host *h, struct tcp_segments earlier,
				struct sums *window)
{
	struct session *s = &h->session;
	const struct measurements *m = evaluation_measure(&s->evaluation, &s->source.start,
							  &s->source.end, &s->query);
	double seconds = m->interval->watched_s, rtt = read_rtt(seconds);
	double headers = m->bytes_from_links ? m->link_bytes - link_payload_of(m) : 0;
	double retransmitted = (double)delta(earlier.retransmitted, h->segments.retransmitted);

	if (m->interval->gap || isnan(m->bytes + m->a_cpus + m->o_cpus))
		return fail(h->error, STATUS_FAILED,
			    "a part of the trial could not be measured; run 'laws doctor'");
	*window = (struct sums){ {
		[SUM_SECONDS] = seconds,
		[SUM_PAYLOAD] = (m->bytes - headers) * seconds,
		[SUM_LINK_PAYLOAD] = link_payload_of(m) * seconds,
		[SUM_BUSY_NS] = (m->a_cpus + m->o_cpus) * seconds * NS_PER_S,
		[SUM_OVERHEAD_NS] = m->o_cpus * seconds * NS_PER_S,
		[SUM_SEGMENTS] = (double)delta(earlier.sent, h->segments.sent) + retransmitted,
		[SUM_RETRANSMITTED] = retransmitted,
		[SUM_RTT_S] = fmax(rtt, 0),
		[SUM_RTTS] = !isnan(rtt),
	} };
	return STATUS_OK;
}

static bool observe(void *data, double seconds, struct sums *window)
{
	struct live_host *h = data;
	struct tcp_segments earlier;

	show_progress(h, false);
	/* The time that a switch takes belongs to no window. */
	if (h->has_switched && !take_snapshot(h))
		return false;
	h->has_switched = false;
	earlier = h->segments;
	if (!sleep_for(h, (int64_t)(seconds * NS_PER_S)) || !take_snapshot(h))
		return false;
	h->status = count_window(h, earlier, window);
	if (h->status || monotonic_ns() - h->checked_ns >= CHECK_PERIOD_NS)
		h->status = check_devices(h) ?: h->status;
	return !h->status;
}

/* A suspended trial could not notice harm, so Ctrl-Z ends it as Ctrl-C does. */
static void stop_instead(int number)
{
	kill(getpid(), SIGINT);
}

enum status host_run_experiment(struct experiment *experiment, struct schedule schedule,
				const struct options *options, struct change *change,
				struct guard *guard, struct error *error)
{
	struct live_host h = { experiment, .change = change, guard, .error = error,
			       .has_switched = true };

	signal(SIGTSTP, stop_instead);
	h.status = session_open(&h.session, options, error);
	h.carriers = change_carriers(change);
	if (!h.status)
		experiment_run(experiment, schedule, &(struct subject){ set, observe, &h });
	show_progress(&h, true);
	/* A device that has gone looks like a collapse, but it is not the change's doing. */
	h.status = h.status ?: check_devices(&h);
	/* Detaching the hooks takes time, which a harmful change must not be given. */
	if (h.is_made && (h.status || experiment->ending))
		guard_switch(guard, false, &(struct error){});
	session_close(&h.session);
	return h.status;
}
