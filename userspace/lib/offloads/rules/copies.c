// SPDX-License-Identifier: GPL-2.0-only
/* Rules for changes that avoid copying bytes. Each needs the application's support. */
#include <math.h>
#include <string.h>

#include "offloads/rules/tls_library.h"
#include "util/parse.h"

/* Zero-copy works on whole pages. */
#define PAGE_BYTES 4096

/* These drivers can put a frame's headers and its payload in separate buffers. */
#define HEADER_SPLIT_DRIVERS "mlx5_core, bnxt_en, gve, idpf"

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

/* The nanoseconds that one of this host's socket calls takes, apart from its bytes. */
static double call_ns(const struct rule_context *ctx)
{
	return (rate_of(ctx, BY_PACKET, BIT(PER_SEND) | BIT(PER_RECEIVE)) +
		rate_of(ctx, BIT(PART_SYSCALL), BIT(PER_UNKNOWN))) /
	       (ctx->shape->out.calls + ctx->shape->in.calls);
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
	double call = call_ns(ctx);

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
	return !require_calls(ctx);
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
static bool require_sent_files(const struct rule_context *ctx, double read, double copied,
			       bool with_ktls)
{
	const struct measurements *m = ctx->measured;
	const char *protocol = m->peers.protocol ?: "";
	bool small = share_in_calls_of(m->interval->counts.tx_sizes, MIN_FILE_BYTES) < 0.1;
	unsigned int transforms = BIT(PART_COMPRESSION) | (with_ktls ? 0 : BIT(PART_TLS_LIBRARY));

	if (is_one_of(protocol, NOT_FILE_SERVERS))
		rule_out(
			ctx, NOT_APPLICABLE,
			format_text(
				"Most of the traffic is %s, whose replies are not files that sendfile could send.",
				protocol)
				.text);
	else if (time_in(ctx, transforms, ANY) > read ||
		 (!with_ktls && m->peers.tls - fmax(m->peers.ktls_tx, 0) > 0.9))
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
	else if (!small && own_work(ctx) > FAR_MORE * (read + copied))
		rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"The application spends far longer on its own work than on reading and sending, so it may transform what it reads. The samples cannot tell whether any of it is sent unchanged.");
	return !ctx->effect->applicability &&
	       require_known_parts(ctx, BIT(PART_COMPRESSION) | BIT(PART_TLS_LIBRARY));
}

/* What the samples say about the files that the application reads and then sends. */
struct sent_files {
	double read, copied; /* nanoseconds per byte, out of files and into sockets */
	double share;	     /* of the bytes that are sent */
	double replies;	     /* per second */
};

/* Returns false if sendfile does not apply, and then rules the change out. */
static bool find_sent_files(const struct rule_context *ctx, struct sent_files *f, bool with_ktls)
{
	const struct shape *shape = ctx->shape;

	f->read = time_in(ctx, BIT(PART_FILE_COPY), ANY);
	f->copied = time_in(ctx, BIT(PART_COPY), SENDING);
	/* The same bytes take about as long to copy out of a file as into a socket. */
	f->share = fmin(f->read / f->copied * by_scenario(ctx, 1, 1.25, 1.5), 1);
	f->replies = f->share * fmin(shape->out.calls, fmax(shape->in.calls, shape->connections));

	if (lacks_calls(ctx) || !require_known_parts(ctx, BIT(PART_FILE_COPY) | BIT(PART_SPLICE)))
		return false;
	if (time_in(ctx, BIT(PART_SPLICE), ANY) > f->read)
		rule_out(ctx, ALREADY_IN_USE, "It is already in use.");
	else if (!(f->read > 0 && f->copied > 0))
		rule_out(ctx, NOT_APPLICABLE,
			 "The stack samples show no time in copying files to sockets.");
	return !ctx->effect->applicability &&
	       require_sent_files(ctx, f->read, f->copied, with_ktls);
}

/* The files are no longer read and written, but passed to the socket with a call for each reply. */
static void skip_reading(const struct rule_context *ctx, const struct sent_files *f)
{
	const struct shape *shape = ctx->shape;

	/* File copying far beyond what the sends explain must be of files that are not sent. */
	scale_cost(ctx, BIT(PART_FILE_COPY), ANY,
		   1 - fmin((by_scenario(ctx, 1, 2, 4) * f->copied +
			     f->replies * ctx->calibration->sendfile_call / shape_bytes(shape)) /
				    f->read,
			    1));
	/* Each write had a read. */
	scale_cost(ctx, BIT(PART_SYSCALL), BIT(PER_UNKNOWN),
		   1 - (2 * f->share * shape->out.calls - f->replies) /
				   ((1 + f->share) * shape->out.calls + shape->in.calls));
	add_page_passing(ctx, f->replies, f->share * shape->out.bytes,
			 f->share * rate_of(ctx, BUFFERING, SENDING));
	add_header_packets(ctx, f->replies);
	ctx->effect->shape.out.calls = (1 - f->share) * shape->out.calls + f->replies;
}

void rule_sendfile(const struct rule_context *ctx)
{
	const struct direction *out = &ctx->shape->out;
	struct sent_files f;

	if (!find_sent_files(ctx, &f, false))
		return;
	add_reason(
		ctx,
		"From the time spent on reading files, up to %s of the data that is sent comes from them, in replies of %s. Sendfile removes the copy from the file, the copy into the socket, and the socket's page allocation. Each reply needs one more call, and an extra packet for its header unless the application uses TCP_CORK.",
		format_percent(f.share).text, format_bytes(f.share * out->bytes / f.replies).text);
	scale_cost(ctx, BUFFERING, SENDING, 1 - f.share);
	scale_cost(ctx, BY_PACKET, BIT(PER_SEND), 1 - f.share + f.replies / out->calls);
	ctx->effect->shape.from_files = f.share;
	/* Each write ended a packet that was half full on average. */
	send_fewer_packets(ctx, by_scenario(ctx, 0, 0.5, 1) * (f.share * out->calls - f.replies),
			   f.replies);
	skip_reading(ctx, &f);
}

/* The kernel encrypts from the file's pages into new ones, and passes each record to TCP. */
void rule_ktls_sendfile(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct shape *shape = ctx->shape;
	double library = time_in(ctx, BIT(PART_TLS_LIBRARY), ANY), sent, moved;
	struct sent_files f;

	if (!require_known_parts(ctx, BIT(PART_TLS_LIBRARY)))
		return;
	if (m->peers.ktls_tx > m->peers.tls / 2 ||
	    time_in(ctx, BIT(PART_CRYPTO), BIT(PER_SEND)) > library)
		return rule_out(ctx, ALREADY_IN_USE,
				"kTLS is already on. 'laws --offload sendfile' covers the rest.");
	if (!is_noticeable(ctx, library) || time_in(ctx, BIT(PART_SPLICE), ANY) > library)
		return rule_out(ctx, NOT_APPLICABLE,
				"The samples show no TLS library that encrypts what is sent.");
	if (!find_sent_files(ctx, &f, true))
		return;
	add_reason(
		ctx,
		"Up to %s of the data that is sent comes from files, and passes through a TLS library. With kTLS the kernel encrypts it straight from the file, which removes two copies and usually one more in the library. The kernel's cipher is assumed to be as fast as the library's, and half as fast in the low estimate, since a library may use newer CPU instructions.",
		format_percent(f.share).text);
	sent = f.share * shape->out.bytes / (shape->out.bytes + shape->in.bytes);
	moved = sent * tls_library_ns(ctx, TLS_RECORDS) / library;
	scale_tls_library(ctx, TLS_RECORDS, 1 - sent);
	scale_cost(ctx, BIT(PART_COPY), SENDING, 1 - f.share);
	skip_reading(ctx, &f);
	/* OpenSSL copies each record before it encrypts it, with the C library's memcpy(). */
	ctx->effect->own_saved_ns = by_scenario(ctx, 0, 1, 1) * moved * m->wire_share *
				    fmin(f.copied, fmax(own_work(ctx), 0));
	ctx->effect->cipher_ns = moved * library * m->wire_share * by_scenario(ctx, 2, 1, 0.8);
	ctx->effect->added_ns += ctx->effect->cipher_ns;
	ctx->effect->shape.gained_ktls = true;
}

/* An application avoids the copy only in calls for which that likely saves more than it adds. */
static void avoid_copy(const struct rule_context *ctx, const struct direction *d,
		       const uint64_t *sizes, unsigned int parts, unsigned int units)
{
	const struct calibration *c = ctx->calibration;
	double byte = rate_of(ctx, parts, units) / d->bytes;
	double even = c->sendfile_call ? c->sendfile_call / fmax(byte - c->sendfile_byte, 0) :
					 2 * call_ns(ctx) / byte;
	double min_bytes = exp2(ceil(log2(fmax(even, PAGE_BYTES))));
	double share = share_in_calls_of(sizes, min_bytes);

	if (!(share > 0))
		return rule_out(
			ctx, NOT_APPLICABLE,
			isfinite(min_bytes) ?
				format_text(
					"On this host it helps only calls of %s or more, and there were none.",
					format_size(min_bytes).text)
					.text :
				"On this host, handing pages to a socket costs more than copying them.");
	add_reason(
		ctx,
		"On this host it helps calls of %s or more. They hold %s of the bytes, which need not be copied.",
		format_size(min_bytes).text, format_percent(share).text);
	scale_cost(ctx, parts, units, 1 - share * by_scenario(ctx, 0.5, 1, 1));
	add_page_passing(ctx, d->calls * share_of_calls_of(sizes, min_bytes), share * d->bytes,
			 share * rate_of(ctx, parts, units));
}

void rule_zerocopy_send(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	enum feature checksums = setting_feature(m, "tx-checksum"), sg = setting_feature(m, "sg");

	if (lacks_calls(ctx))
		return;
	if (time_in(ctx, BIT(PART_COPY), SENDING) == 0)
		return rule_out(ctx, NOT_APPLICABLE, "No time was spent on copying data to send.");
	if (m->interval->link_is_local)
		return rule_out(ctx, NOT_APPLICABLE,
				"The kernel always copies data that is for a socket on this host.");
	if (m->peers.ktls_tx > 0.5 || m->software.encrypts_packets)
		return rule_out(ctx, NOT_APPLICABLE,
				"The kernel encrypts this data, which takes a copy.");
	if ((checksums && checksums != FEATURE_ON) || (sg && sg != FEATURE_ON))
		return rule_out(ctx, NOT_APPLICABLE,
				"It needs checksum offload and scatter-gather first.");
	avoid_copy(ctx, &ctx->shape->out, m->interval->counts.tx_sizes, BUFFERING, SENDING);
}

void rule_zerocopy_receive(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;

	if (lacks_calls(ctx))
		return;
	if (time_in(ctx, BIT(PART_COPY), RECEIVING) == 0)
		return rule_out(ctx, NOT_APPLICABLE, "No time was spent on copying received data.");
	if (ctx->shape->mss < PAGE_BYTES)
		return rule_out(
			ctx, NOT_APPLICABLE,
			"Each frame's payload must fill whole pages, so it needs jumbo frames first.");
	if (!is_one_of(setting_text(m, "driver") ?: "", HEADER_SPLIT_DRIVERS))
		ctx->effect->requirement = REQUIRES_PURCHASE;
	add_reason(
		ctx,
		"It needs a NIC that splits headers from payload, and support in the application.");
	avoid_copy(ctx, &ctx->shape->in, m->interval->counts.rx_sizes, BIT(PART_COPY), RECEIVING);
}
