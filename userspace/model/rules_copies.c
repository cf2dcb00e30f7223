// SPDX-License-Identifier: GPL-2.0-only
/* Changes that spare the CPUs from touching each byte. Each needs the application's help. */
#include <math.h>

#include "model/rules.h"

/* Below this, pinning pages and telling of their release cost more than a copy does. */
#define ZEROCOPY_LEAST 16384

#define BUFFERING (BIT(PART_COPY) | BIT(PART_PAGES))

/* In nanoseconds a second, over the whole host's traffic. */
static double rate_of(const struct supposal *s, unsigned int parts, unsigned int units)
{
	return time_in(s, parts, units) * (s->shape->out.bytes + s->shape->in.bytes);
}

/*
 * Handing pages about in place of bytes: a further call each time, and some work for each page.
 * Without a calibration, a call is taken to cost what this host's do, and a page up to a quarter of
 * what it saves.
 */
static void add_page_passing(const struct supposal *s, double calls, double bytes, double saved_ns)
{
	const struct calibration *c = s->calibration;
	double call = (rate_of(s, BY_PACKET, BIT(PER_SEND) | BIT(PER_RECEIVE)) +
		       rate_of(s, BIT(PART_SYSCALL), ANY)) /
		      (s->shape->out.calls + s->shape->in.calls);

	if (c->sendfile_call) {
		add_work(s, (calls * c->sendfile_call + bytes * c->sendfile_byte) *
				    pick(s, 1.25, 1, 0.8));
		because(s,
			"Passing pages costs %s ns a call and %s ns a byte here, as sendfile does it.",
			as_number(c->sendfile_call).text, as_number(c->sendfile_byte).text);
	} else {
		add_work(s, calls * call * pick(s, 4, 2, 1) + saved_ns * pick(s, 0.25, 0.1, 0));
		because(s, "What passing pages costs is guessed; --calibrate measures it.");
	}
}

static bool lacks_calls(const struct supposal *s)
{
	s->effect->price = PRICE_APPLICATION;
	if (isnan(s->shape->out.calls))
		rule_out(s, STANDING_UNKNOWN,
			 "No socket calls were counted for the links' traffic.");
	return s->effect->standing;
}

/* A reply's header then goes out in a packet of its own, and is acknowledged like the others. */
static void add_header_packets(const struct supposal *s, double replies)
{
	const struct direction *out = &s->shape->out;
	double packet = rate_of(s, BY_PACKET, BIT(PER_PACKET_OUT)) / out->packets +
			rate_of(s, BY_PACKET, BIT(PER_FRAME_OUT)) / out->frames;
	double received = rate_of(s, OF_O, RECEIVING & ~BIT(PER_RECEIVE)) / s->shape->in.frames;

	add_work(s, replies * (packet + received * pick(s, 1, 0.5, 0)));
}

void rule_sendfile(const struct supposal *s)
{
	const struct shape *shape = s->shape;
	double read = time_in(s, BIT(PART_FILE_COPY), ANY);
	double copied = time_in(s, BIT(PART_COPY), SENDING);
	/* The same bytes take about as long to copy out of a file as into a socket. */
	double share = fmin(read / copied * pick(s, 1, 1.25, 1.5), 1);
	double replies = share * fmin(shape->out.calls, fmax(shape->in.calls, shape->connections));

	if (lacks_calls(s))
		return;
	if (time_in(s, BIT(PART_SPLICE), ANY) > read)
		return rule_out(s, STANDING_IN_PLACE, "It is in use already.");
	if (!(read > 0 && copied > 0))
		return rule_out(s, STANDING_NO_USE, "What is sent is not read from files.");
	if (time_in(s, BIT(PART_COMPRESSION) | BIT(PART_TLS_LIBRARY), ANY) > read)
		return rule_out(
			s, STANDING_NO_USE,
			"The application compresses or encrypts what it reads, so it must see the bytes.");

	because(s,
		"About %s of what is sent comes from files, in replies of %s. Both copies go, with the socket's pages. Each reply takes a further call, and a packet for its header unless the application corks.",
		as_percent(share).text, as_bytes(share * shape->out.bytes / replies).text);
	leave(s, BUFFERING, SENDING, 1 - share);
	/* Far more copying than the sends explain is of files that are not sent. */
	leave(s, BIT(PART_FILE_COPY), ANY,
	      1 - fmin((pick(s, 1, 2, 4) * copied + replies * s->calibration->sendfile_call /
							    (shape->out.bytes + shape->in.bytes)) /
			       read,
		       1));
	leave(s, BY_PACKET, BIT(PER_SEND), 1 - share + replies / shape->out.calls);
	/* Each write had a read, and ended a packet that was half full on average. */
	leave(s, BIT(PART_SYSCALL), ANY,
	      1 - (2 * share * shape->out.calls - replies) /
			      ((1 + share) * shape->out.calls + shape->in.calls));
	send_fewer_packets(s, pick(s, 0, 0.5, 1) * (share * shape->out.calls - replies), replies);
	add_page_passing(s, replies, share * shape->out.bytes,
			 share * rate_of(s, BUFFERING, SENDING));
	add_header_packets(s, replies);
}

static void spare_copy(const struct supposal *s, const struct direction *d, const uint64_t *sizes,
		       unsigned int parts, unsigned int units)
{
	double share = share_in_calls_of(sizes, ZEROCOPY_LEAST);

	if (!(share > 0))
		return rule_out(s, STANDING_NO_USE,
				"It pays only for calls of 16 KiB or more, and there are none.");
	because(s, "%s of the bytes are in calls of 16 KiB or more, and need not be copied.",
		as_percent(share).text);
	leave(s, parts, units, 1 - share * pick(s, 0.5, 1, 1));
	add_page_passing(s,
			 fmin(d->calls, d->bytes / ZEROCOPY_LEAST) * share *
				 (time_in(s, parts, units) > 0),
			 share * d->bytes, share * rate_of(s, parts, units));
}

void rule_zerocopy_send(const struct supposal *s)
{
	if (lacks_calls(s))
		return;
	if (time_in(s, BIT(PART_COPY), SENDING) == 0)
		return rule_out(s, STANDING_NO_USE, "Sending copies nothing.");
	spare_copy(s, &s->shape->out, s->report->interval->counts.tx_sizes, BUFFERING, SENDING);
}

void rule_zerocopy_receive(const struct supposal *s)
{
	if (lacks_calls(s))
		return;
	if (time_in(s, BIT(PART_COPY), RECEIVING) == 0)
		return rule_out(s, STANDING_NO_USE, "Receiving copies nothing.");
	s->effect->price = PRICE_PURCHASE;
	because(s, "It needs a NIC that splits headers from payload, and the application's help.");
	spare_copy(s, &s->shape->in, s->report->interval->counts.rx_sizes, BIT(PART_COPY),
		   RECEIVING);
}

void rule_tls(const struct supposal *s)
{
	const struct shape *shape = s->shape;
	double bytes = (shape->out.bytes + shape->in.bytes) / shape->connections;
	/* A handshake costs about what encrypting this much does, and stays with the CPUs. */
	double bulk = 1 / (1 + pick(s, 4e6, 1e6, 0.25e6) / bytes);

	if (time_in(s, BIT(PART_CRYPTO) | BIT(PART_TLS_LIBRARY), ANY) == 0)
		return rule_out(s, STANDING_NO_USE,
				"No time went to the kernel's ciphers or to a shared TLS library.");
	if (time_in(s, BIT(PART_TLS_LIBRARY), ANY) > time_in(s, BIT(PART_CRYPTO), ANY) &&
	    report_feature(s->report, "tls-hw-tx-offload") == FEATURE_ON)
		s->effect->price = PRICE_APPLICATION;
	else if (!offer_feature(s, "tls-hw-tx-offload",
				"tls-hw-tx-offload on tls-hw-rx-offload on"))
		return;
	if (isnan(bulk))
		bulk = pick(s, 0, 0.5, 1);
	because(s,
		"The NIC encrypts, if the application hands its keys to the kernel (kTLS). Handshakes stay, and are taken to be %s of the libraries' time, from the bytes in each connection.",
		as_percent(1 - bulk).text);
	leave(s, BIT(PART_CRYPTO), ANY, pick(s, 0.25, 0, 0));
	leave(s, BIT(PART_TLS_LIBRARY), ANY, 1 - bulk * pick(s, 0.5, 0.9, 1));
	if (s->effect->price == PRICE_SETTING && time_in(s, BIT(PART_TLS_LIBRARY), ANY) > 0)
		s->effect->price = PRICE_APPLICATION;
}
