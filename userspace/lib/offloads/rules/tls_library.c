// SPDX-License-Identifier: GPL-2.0-only
/*
 * Divides the TLS libraries' time between records and handshakes. The samples show which of the two
 * the ciphers and the public-key arithmetic work for. The rest, such as hashes and ChaCha20, is
 * divided by the bytes per connection.
 */
#include <math.h>

#include "offloads/rules/tls_library.h"

#define LARGE_RECORD_BYTES 4096

static double undivided_ns(const struct rule_context *ctx)
{
	return time_in(ctx, BIT(PART_TLS_LIBRARY), BIT(PER_UNKNOWN));
}

/*
 * Where handshakes dominate, the bytes per connection say little about the small remainder. The
 * ciphers say more: for large records, the rest of the library takes less time than they do.
 */
static double limit_by_ciphers(const struct rule_context *ctx, double records)
{
	const struct shape *shape = ctx->shape;
	double ciphers = time_in(ctx, BIT(PART_TLS_LIBRARY), BIT(PER_BYTE));
	double call_bytes = (shape->out.bytes + shape->in.bytes) /
			    (shape->out.calls + shape->in.calls);

	if (records < 0.5 && ciphers > 0 && call_bytes >= LARGE_RECORD_BYTES)
		return fmin(records, ciphers / undivided_ns(ctx));
	return records;
}

/* The share of the time that the samples do not divide. The low estimate gives @job the least. */
static double estimated_share(const struct rule_context *ctx, enum tls_work job)
{
	const struct shape *shape = ctx->shape;
	double bytes = (shape->out.bytes + shape->in.bytes) / shape->connections;
	/* A handshake costs about as much as encrypting this many bytes. */
	double cost = job == TLS_RECORDS ? by_scenario(ctx, 4e6, 1e6, 0.25e6) :
					   by_scenario(ctx, 0.25e6, 1e6, 4e6);
	double records = 1 / (1 + cost / bytes);

	if (isnan(records))
		return by_scenario(ctx, 0, 0.5, 1);
	/* The samples miss ChaCha20, so the estimate with the most time for records has no limit. */
	if (ctx->scenario != (job == TLS_RECORDS ? SCENARIO_HIGH : SCENARIO_LOW))
		records = limit_by_ciphers(ctx, records);
	return job == TLS_RECORDS ? records : 1 - records;
}

static unsigned int unit_of(enum tls_work job)
{
	return job == TLS_RECORDS ? BIT(PER_BYTE) : BIT(PER_CONNECTION);
}

double tls_library_ns(const struct rule_context *ctx, enum tls_work job)
{
	return time_in(ctx, BIT(PART_TLS_LIBRARY), unit_of(job)) +
	       estimated_share(ctx, job) * undivided_ns(ctx);
}

void scale_tls_library(const struct rule_context *ctx, enum tls_work job, double share)
{
	scale_cost(ctx, BIT(PART_TLS_LIBRARY), unit_of(job), share);
	scale_cost(ctx, BIT(PART_TLS_LIBRARY), BIT(PER_UNKNOWN),
		   1 - estimated_share(ctx, job) * (1 - share));
}

void explain_handshakes(const struct rule_context *ctx)
{
	double all = time_in(ctx, BIT(PART_TLS_LIBRARY), ANY);
	struct formatted share = format_percent(tls_library_ns(ctx, TLS_HANDSHAKES) / all);

	if (undivided_ns(ctx) < all)
		add_reason(
			ctx,
			"Handshakes take about %s of the TLS libraries' time. The samples tell handshakes from encryption for %s of the libraries' time, and the rest is divided by the bytes per connection.",
			share.text, format_percent(1 - undivided_ns(ctx) / all).text);
	else if (all > 0)
		add_reason(
			ctx,
			"From the bytes per connection, handshakes are estimated at %s of the TLS libraries' time.",
			share.text);
}
