// SPDX-License-Identifier: GPL-2.0-only
/* Changes that spare the CPUs from touching each byte. Each needs the application's help. */
#include <math.h>

#include "offloads/rules.h"

/* Below this, pinning pages and telling of their release cost more than a copy does. */
#define MIN_ZEROCOPY_BYTES 16384

#define BUFFERING (BIT(PART_COPY) | BIT(PART_PAGES))

/* In nanoseconds a second, over the whole host's traffic. */
static double rate_of(const struct rule_context *s, unsigned int parts, unsigned int units)
{
	return time_in(s, parts, units) * (s->shape->out.bytes + s->shape->in.bytes);
}

/*
 * Handing pages about in place of bytes: a further call each time, and some work for each page.
 * Without a calibration, a call is taken to cost what this host's do, and a page up to a quarter of
 * what it saves.
 */
static void add_page_passing(const struct rule_context *s, double calls, double bytes,
			     double saved_ns)
{
	const struct calibration *c = s->calibration;
	double call = (rate_of(s, BY_PACKET, BIT(PER_SEND) | BIT(PER_RECEIVE)) +
		       rate_of(s, BIT(PART_SYSCALL), ANY)) /
		      (s->shape->out.calls + s->shape->in.calls);

	if (c->sendfile_call) {
		add_work(s, (calls * c->sendfile_call + bytes * c->sendfile_byte) *
				    by_scenario(s, 1.25, 1, 0.8));
		add_reason(
			s,
			"Passing pages costs %s ns a call and %s ns a byte here, as sendfile does it.",
			format_number(c->sendfile_call).text, format_number(c->sendfile_byte).text);
	} else {
		add_work(s, calls * call * by_scenario(s, 4, 2, 1) +
				    saved_ns * by_scenario(s, 0.25, 0.1, 0));
		add_reason(s, "What passing pages costs is guessed; --calibrate measures it.");
	}
}

static bool lacks_calls(const struct rule_context *s)
{
	s->effect->requirement = REQUIRES_APPLICATION;
	if (isnan(s->shape->out.calls))
		rule_out(s, APPLICABILITY_UNKNOWN,
			 "No socket calls were counted for the links' traffic.");
	return s->effect->applicability;
}

/* A reply's header then goes out in a packet of its own, and is acknowledged like the others. */
static void add_header_packets(const struct rule_context *s, double replies)
{
	const struct direction *out = &s->shape->out;
	double packet = rate_of(s, BY_PACKET, BIT(PER_PACKET_OUT)) / out->packets +
			rate_of(s, BY_PACKET, BIT(PER_FRAME_OUT)) / out->frames;
	double received = rate_of(s, OF_O, RECEIVING & ~BIT(PER_RECEIVE)) / s->shape->in.frames;

	add_work(s, replies * (packet + received * by_scenario(s, 1, 0.5, 0)));
}

void rule_sendfile(const struct rule_context *s)
{
	const struct shape *shape = s->shape;
	double read = time_in(s, BIT(PART_FILE_COPY), ANY);
	double copied = time_in(s, BIT(PART_COPY), SENDING);
	/* The same bytes take about as long to copy out of a file as into a socket. */
	double share = fmin(read / copied * by_scenario(s, 1, 1.25, 1.5), 1);
	double replies = share * fmin(shape->out.calls, fmax(shape->in.calls, shape->connections));

	if (lacks_calls(s))
		return;
	if (time_in(s, BIT(PART_SPLICE), ANY) > read)
		return rule_out(s, ALREADY_IN_USE, "It is in use already.");
	if (!(read > 0 && copied > 0))
		return rule_out(s, NOT_APPLICABLE, "What is sent is not read from files.");
	if (time_in(s, BIT(PART_COMPRESSION) | BIT(PART_TLS_LIBRARY), ANY) > read)
		return rule_out(
			s, NOT_APPLICABLE,
			"The application compresses or encrypts what it reads, so it must see the bytes.");

	add_reason(
		s,
		"About %s of what is sent comes from files, in replies of %s. Both copies go, with the socket's pages. Each reply takes a further call, and a packet for its header unless the application corks.",
		format_percent(share).text, format_bytes(share * shape->out.bytes / replies).text);
	scale_cost(s, BUFFERING, SENDING, 1 - share);
	/* Far more copying than the sends explain is of files that are not sent. */
	scale_cost(s, BIT(PART_FILE_COPY), ANY,
		   1 - fmin((by_scenario(s, 1, 2, 4) * copied +
			     replies * s->calibration->sendfile_call /
				     (shape->out.bytes + shape->in.bytes)) /
				    read,
			    1));
	scale_cost(s, BY_PACKET, BIT(PER_SEND), 1 - share + replies / shape->out.calls);
	/* Each write had a read, and ended a packet that was half full on average. */
	scale_cost(s, BIT(PART_SYSCALL), ANY,
		   1 - (2 * share * shape->out.calls - replies) /
				   ((1 + share) * shape->out.calls + shape->in.calls));
	send_fewer_packets(s, by_scenario(s, 0, 0.5, 1) * (share * shape->out.calls - replies),
			   replies);
	add_page_passing(s, replies, share * shape->out.bytes,
			 share * rate_of(s, BUFFERING, SENDING));
	add_header_packets(s, replies);
}

static void spare_copy(const struct rule_context *s, const struct direction *d,
		       const uint64_t *sizes, unsigned int parts, unsigned int units)
{
	double share = share_in_calls_of(sizes, MIN_ZEROCOPY_BYTES);

	if (!(share > 0))
		return rule_out(s, NOT_APPLICABLE,
				"It pays only for calls of 16 KiB or more, and there are none.");
	add_reason(s, "%s of the bytes are in calls of 16 KiB or more, and need not be copied.",
		   format_percent(share).text);
	scale_cost(s, parts, units, 1 - share * by_scenario(s, 0.5, 1, 1));
	add_page_passing(s,
			 fmin(d->calls, d->bytes / MIN_ZEROCOPY_BYTES) * share *
				 (time_in(s, parts, units) > 0),
			 share * d->bytes, share * rate_of(s, parts, units));
}

void rule_zerocopy_send(const struct rule_context *s)
{
	if (lacks_calls(s))
		return;
	if (time_in(s, BIT(PART_COPY), SENDING) == 0)
		return rule_out(s, NOT_APPLICABLE, "Sending copies nothing.");
	spare_copy(s, &s->shape->out, s->report->interval->counts.tx_sizes, BUFFERING, SENDING);
}

void rule_zerocopy_receive(const struct rule_context *s)
{
	if (lacks_calls(s))
		return;
	if (time_in(s, BIT(PART_COPY), RECEIVING) == 0)
		return rule_out(s, NOT_APPLICABLE, "Receiving copies nothing.");
	s->effect->requirement = REQUIRES_PURCHASE;
	add_reason(s,
		   "It needs a NIC that splits headers from payload, and the application's help.");
	spare_copy(s, &s->shape->in, s->report->interval->counts.rx_sizes, BIT(PART_COPY),
		   RECEIVING);
}

void rule_tls(const struct rule_context *s)
{
	const struct shape *shape = s->shape;
	double bytes = (shape->out.bytes + shape->in.bytes) / shape->connections;
	/* A handshake costs about what encrypting this much does, and stays with the CPUs. */
	double bulk = 1 / (1 + by_scenario(s, 4e6, 1e6, 0.25e6) / bytes);

	if (time_in(s, BIT(PART_CRYPTO) | BIT(PART_TLS_LIBRARY), ANY) == 0)
		return rule_out(s, NOT_APPLICABLE,
				"No time went to the kernel's ciphers or to a shared TLS library.");
	if (time_in(s, BIT(PART_TLS_LIBRARY), ANY) > time_in(s, BIT(PART_CRYPTO), ANY) &&
	    report_feature(s->report, "tls-hw-tx-offload") == FEATURE_ON)
		s->effect->requirement = REQUIRES_APPLICATION;
	else if (!offer_feature(s, "tls-hw-tx-offload",
				"tls-hw-tx-offload on tls-hw-rx-offload on"))
		return;
	if (isnan(bulk))
		bulk = by_scenario(s, 0, 0.5, 1);
	add_reason(
		s,
		"The NIC encrypts, if the application hands its keys to the kernel (kTLS). Handshakes stay, and are taken to be %s of the libraries' time, from the bytes in each connection.",
		format_percent(1 - bulk).text);
	scale_cost(s, BIT(PART_CRYPTO), ANY, by_scenario(s, 0.25, 0, 0));
	scale_cost(s, BIT(PART_TLS_LIBRARY), ANY, 1 - bulk * by_scenario(s, 0.5, 0.9, 1));
	if (s->effect->requirement == REQUIRES_SETTING &&
	    time_in(s, BIT(PART_TLS_LIBRARY), ANY) > 0)
		s->effect->requirement = REQUIRES_APPLICATION;
}
