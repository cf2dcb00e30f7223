// SPDX-License-Identifier: GPL-2.0-only
/* Rules for changes that avoid copying bytes. Each needs the application's support. */
#include <math.h>
#include <string.h>

#include "offloads/rules.h"
#include "util/parse.h"

/* Below this, pinning pages and notifying the application cost more than a copy. */
#define MIN_ZEROCOPY_BYTES 16384

/* A reply that is smaller than a page is taken to be composed, not a file that is sent whole. */
#define MIN_FILE_BYTES 4096

/* A cost this many times that of the copies is more than passing files on can explain. */
#define FAR_MORE 10

/* These put their own framing around rows and values, or are served from within the kernel. */
#define NOT_FILE_SERVERS "PostgreSQL, MySQL, Redis, memcached, SSH, NVMe/TCP, iSCSI, NFS, Lustre"

#define BUFFERING (BIT(PART_COPY) | BIT(PART_PAGES))

/* Like time_in(), but in nanoseconds per second for the whole host's traffic. */
static double rate_of(const struct rule_context *ctx, unsigned int parts, unsigned int units)
{
	return time_in(ctx, parts, units) * shape_bytes(ctx->shape);
}

/*
 * Passing pages instead of copying bytes costs an extra call, and some work for each page. Without
 * a calibration, the call is estimated from this host's other calls, and the pages as up to a
 * quarter of what they save.
 */
static void add_page_passing(const struct rule_context *ctx, double calls, double bytes,
			     double saved_ns)
{
	const struct calibration *c = ctx->calibration;
	double call = (rate_of(ctx, BY_PACKET, BIT(PER_SEND) | BIT(PER_RECEIVE)) +
		       rate_of(ctx, BIT(PART_SYSCALL), ANY)) /
		      (ctx->shape->out.calls + ctx->shape->in.calls);

	if (c->sendfile_call) {
		add_work(ctx, (calls * c->sendfile_call + bytes * c->sendfile_byte) *
				      by_scenario(ctx, 1.25, 1, 0.8));
		add_reason(
			ctx,
			"Handing memory pages to the socket, instead of copying them, costs %s ns per call and %s ns per byte on this host, measured with sendfile.",
			format_number(c->sendfile_call).text, format_number(c->sendfile_byte).text);
	} else {
		add_work(ctx, calls * call * by_scenario(ctx, 4, 2, 1) +
				      saved_ns * by_scenario(ctx, 0.25, 0.1, 0));
		add_reason(
			ctx,
			"Handing memory pages to the socket, instead of copying them, has its own cost. That cost is an estimate; --calibrate measures it.");
	}
}

static bool lacks_calls(const struct rule_context *ctx)
{
	ctx->effect->requirement = REQUIRES_APPLICATION;
	if (isnan(ctx->shape->out.calls))
		rule_out(ctx, APPLICABILITY_UNKNOWN,
			 "No socket calls were counted for the links' traffic.");
	return ctx->effect->applicability;
}

/* With sendfile, a reply's header goes out in its own packet, which must be acknowledged too. */
static void add_header_packets(const struct rule_context *ctx, double replies)
{
	const struct direction *out = &ctx->shape->out;
	double packet = rate_of(ctx, BY_PACKET, BIT(PER_PACKET_OUT)) / out->packets +
			rate_of(ctx, BY_PACKET, BIT(PER_FRAME_OUT)) / out->frames;
	double received = rate_of(ctx, OF_O, RECEIVING & ~BIT(PER_RECEIVE)) / ctx->shape->in.frames;

	add_work(ctx, replies * (packet + received * by_scenario(ctx, 1, 0.5, 0)));
}

/*
 * Samples show that files are read, but not that those bytes are the ones sent. Databases and
 * caches read files too. If the evidence is against it, this rules sendfile out and returns false.
 */
static bool require_sent_files(const struct rule_context *ctx, double read, double copied)
{
	const struct measurements *m = ctx->measured;
	const char *protocol = m->peers.protocol ?: "";
	bool small = share_in_calls_of(m->interval->counts.tx_sizes, MIN_FILE_BYTES) < 0.1;
	double own_work = m->a - time_in(ctx, ~(BIT(FIRST_PART_OF_A) - 1), ANY);

	if (is_one_of(protocol, NOT_FILE_SERVERS))
		rule_out(
			ctx, NOT_APPLICABLE,
			format_text(
				"Most of the traffic is %s, whose replies are not files that sendfile could send.",
				protocol)
				.text);
	else if (time_in(ctx, BIT(PART_COMPRESSION) | BIT(PART_TLS_LIBRARY), ANY) > read ||
		 m->peers.tls - fmax(m->peers.ktls_tx, 0) > 0.9)
		rule_out(
			ctx, NOT_APPLICABLE,
			"The application compresses or encrypts what it reads, so the data must pass through the application.");
	/* Only a web server sends files this small, and the rule then shows what sendfile would cost. */
	else if (small && strcmp(protocol, "HTTP") != 0)
		rule_out(
			ctx, NOT_APPLICABLE,
			"The application reads files, but nearly all that it sends is in replies of less than 4 KiB, as with a database or a cache. Such replies are not files, and are too small for sendfile to help.");
	else if (!small && read > FAR_MORE * copied)
		rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"The application seems to read far more from files than it sends, as a database does. The samples cannot tell whether any of it is sent unchanged.");
	else if (!small && own_work > FAR_MORE * (read + copied))
		rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"The application spends far longer on its own work than on reading and sending, so it may transform what it reads. The samples cannot tell whether any of it is sent unchanged.");
	return !ctx->effect->applicability &&
	       require_known_parts(ctx, BIT(PART_COMPRESSION) | BIT(PART_TLS_LIBRARY));
}

void rule_sendfile(const struct rule_context *ctx)
{
	const struct shape *shape = ctx->shape;
	double read = time_in(ctx, BIT(PART_FILE_COPY), ANY);
	double copied = time_in(ctx, BIT(PART_COPY), SENDING);
	/* The same bytes take about as long to copy out of a file as into a socket. */
	double share = fmin(read / copied * by_scenario(ctx, 1, 1.25, 1.5), 1);
	double replies = share * fmin(shape->out.calls, fmax(shape->in.calls, shape->connections));

	if (lacks_calls(ctx) || !require_known_parts(ctx, BIT(PART_FILE_COPY) | BIT(PART_SPLICE)))
		return;
	if (time_in(ctx, BIT(PART_SPLICE), ANY) > read)
		return rule_out(ctx, ALREADY_IN_USE, "It is already in use.");
	if (!(read > 0 && copied > 0))
		return rule_out(ctx, NOT_APPLICABLE,
				"The data that is sent is not read from files.");
	if (!require_sent_files(ctx, read, copied))
		return;

	add_reason(
		ctx,
		"From the time spent on reading files, up to %s of the data that is sent comes from them, in replies of %s. Sendfile removes the copy from the file, the copy into the socket, and the socket's page allocation. Each reply needs one more call, and an extra packet for its header unless the application uses TCP_CORK.",
		format_percent(share).text, format_bytes(share * shape->out.bytes / replies).text);
	scale_cost(ctx, BUFFERING, SENDING, 1 - share);
	/* File copying far beyond what the sends explain must be of files that are not sent. */
	scale_cost(ctx, BIT(PART_FILE_COPY), ANY,
		   1 - fmin((by_scenario(ctx, 1, 2, 4) * copied +
			     replies * ctx->calibration->sendfile_call / shape_bytes(shape)) /
				    read,
			    1));
	scale_cost(ctx, BY_PACKET, BIT(PER_SEND), 1 - share + replies / shape->out.calls);
	/* Each write had a read, and ended a packet that was half full on average. */
	scale_cost(ctx, BIT(PART_SYSCALL), ANY,
		   1 - (2 * share * shape->out.calls - replies) /
				   ((1 + share) * shape->out.calls + shape->in.calls));
	ctx->effect->shape.from_files = share;
	send_fewer_packets(ctx, by_scenario(ctx, 0, 0.5, 1) * (share * shape->out.calls - replies),
			   replies);
	add_page_passing(ctx, replies, share * shape->out.bytes,
			 share * rate_of(ctx, BUFFERING, SENDING));
	add_header_packets(ctx, replies);
	ctx->effect->shape.out.calls = (1 - share) * shape->out.calls + replies;
}

static void avoid_copy(const struct rule_context *ctx, const struct direction *d,
		       const uint64_t *sizes, unsigned int parts, unsigned int units)
{
	double share = share_in_calls_of(sizes, MIN_ZEROCOPY_BYTES);

	if (!(share > 0))
		return rule_out(ctx, NOT_APPLICABLE,
				"It helps only calls of 16 KiB or more, and there were none.");
	add_reason(ctx, "%s of the bytes are in calls of 16 KiB or more, and need not be copied.",
		   format_percent(share).text);
	scale_cost(ctx, parts, units, 1 - share * by_scenario(ctx, 0.5, 1, 1));
	add_page_passing(ctx,
			 fmin(d->calls, d->bytes / MIN_ZEROCOPY_BYTES) * share *
				 (time_in(ctx, parts, units) > 0),
			 share * d->bytes, share * rate_of(ctx, parts, units));
}

void rule_zerocopy_send(const struct rule_context *ctx)
{
	if (lacks_calls(ctx))
		return;
	if (time_in(ctx, BIT(PART_COPY), SENDING) == 0)
		return rule_out(ctx, NOT_APPLICABLE, "No time was spent on copying data to send.");
	avoid_copy(ctx, &ctx->shape->out, ctx->measured->interval->counts.tx_sizes, BUFFERING,
		   SENDING);
}

void rule_zerocopy_receive(const struct rule_context *ctx)
{
	if (lacks_calls(ctx))
		return;
	if (time_in(ctx, BIT(PART_COPY), RECEIVING) == 0)
		return rule_out(ctx, NOT_APPLICABLE, "No time was spent on copying received data.");
	ctx->effect->requirement = REQUIRES_PURCHASE;
	add_reason(
		ctx,
		"It needs a NIC that splits headers from payload, and support in the application.");
	avoid_copy(ctx, &ctx->shape->in, ctx->measured->interval->counts.rx_sizes, BIT(PART_COPY),
		   RECEIVING);
}
