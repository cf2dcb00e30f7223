// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "offloads/rules.h"

/* A cost below this share of the busy time may be a few stray samples. */
#define MIN_NOTICEABLE 0.005

static double sum_of(const double ns[NR_PARTS][NR_UNITS], unsigned int parts, unsigned int units)
{
	double sum = 0;

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS && parts & BIT(part); unit++)
			sum += units & BIT(unit) ? ns[part][unit] : 0;
	return sum;
}

double time_in(const struct rule_context *ctx, unsigned int parts, unsigned int units)
{
	return sum_of(ctx->measured->breakdown.ns, parts, units);
}

double udp_time_in(const struct rule_context *ctx, unsigned int parts, unsigned int units)
{
	return sum_of(ctx->measured->breakdown.udp_ns, parts, units);
}

double own_work(const struct rule_context *ctx)
{
	return ctx->measured->a - time_in(ctx, ~(BIT(FIRST_PART_OF_A) - 1), ANY);
}

void save_own_work(const struct rule_context *ctx, double kernel_ns)
{
	ctx->effect->own_saved_ns =
		fmin(by_scenario(ctx, 0, 1, 2) * kernel_ns * ctx->measured->wire_share,
		     by_scenario(ctx, 0, 0.5, 0.75) * fmax(own_work(ctx), 0));
}

bool is_noticeable(const struct rule_context *ctx, double ns)
{
	return ns > MIN_NOTICEABLE * (ctx->measured->a + ctx->measured->o);
}

static void scale(double left[NR_PARTS][NR_UNITS], unsigned int parts, unsigned int units,
		  double share)
{
	for (size_t part = 0; part < NR_PARTS && isfinite(share); part++)
		for (size_t unit = 0; unit < NR_UNITS && parts & BIT(part); unit++)
			left[part][unit] *= units & BIT(unit) ? (share > 1e-9 ? share : 0) : 1;
}

void scale_cost(const struct rule_context *ctx, unsigned int parts, unsigned int units,
		double share)
{
	scale(ctx->effect->left, parts, units, share);
}

void scale_udp_cost(const struct rule_context *ctx, unsigned int parts, unsigned int units,
		    double share)
{
	scale(ctx->effect->udp_left, parts, units, share);
}

void scale_subpart(const struct rule_context *ctx, enum work_subpart subpart, double share)
{
	const struct breakdown *b = &ctx->measured->breakdown;

	ctx->effect->subpart_saved[subpart] = 1 - share;
	for (size_t part = 0; part < FIRST_PART_OF_A; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			ctx->effect->left[part][unit] *=
				fmax(1 - (1 - share) * b->subpart_share[part][unit][subpart], 0);
}

bool is_all_udp(const struct measurements *m)
{
	return m->tcp.o_ns < 0.02 * m->udp.o_ns;
}

void add_work(const struct rule_context *ctx, double ns)
{
	const struct measurements *m = ctx->measured;

	ctx->effect->added_ns +=
		ns / shape_bytes(ctx->shape) *
		(m->bytes_from_links ? 1 : fmin(measured_remote_bytes(m) / m->bytes, 1));
}

void add_reason(const struct rule_context *ctx, const char *fmt, ...)
{
	char *reason = ctx->effect->reason;
	size_t used = strlen(reason);
	va_list args;

	if (ctx->scenario != SCENARIO_LIKELY || used + 2 >= sizeof(ctx->effect->reason))
		return;
	if (used)
		reason[used++] = ' ';
	va_start(args, fmt);
	vsnprintf(reason + used, sizeof(ctx->effect->reason) - used, fmt, args);
	va_end(args);
}

void rule_out(const struct rule_context *ctx, enum applicability applicability, const char *reason)
{
	ctx->effect->applicability = applicability;
	*ctx->effect->command = *ctx->effect->undo = '\0';
	add_reason(ctx, "%s", reason);
}

static void explain_absence(const struct rule_context *ctx, const char *feature)
{
	const struct measurements *m = ctx->measured;
	const struct path_device *tunnel = main_tunnel(m), *port = main_port(m);
	bool is_tso = !strcmp(feature, "tso");

	if (feature_is_overruled(m, feature))
		add_reason(
			ctx,
			"The devices say that it is on, but the samples show the kernel doing the work.");
	else if (tunnel && (is_tso ? device_flag(m, port, "tso") != FEATURE_ABSENT :
				     strstr(feature, "checksum") != NULL))
		add_reason(ctx, "This NIC does not support it for the traffic of the tunnel %s.",
			   tunnel->sample->name);
	else if (is_tso && device_flag(m, port, "tso") == FEATURE_ON &&
		 path_ipv6_share(m->interval) > 0 &&
		 device_flag(m, port, "tx-tcp6-segmentation") == FEATURE_ABSENT)
		add_reason(ctx, "This NIC supports it for IPv4, but not for IPv6.");
	else
		add_reason(ctx, "This NIC does not support it.");
	if (*ctx->effect->command)
		add_reason(
			ctx,
			"It is also off on a device that could turn it on, which the command does.");
}

bool require_feature(const struct rule_context *ctx, const char *feature, const char *arguments)
{
	if (!strcmp(feature, "tso") && ctx->measured->software.encrypts_packets) {
		rule_out(
			ctx, NOT_APPLICABLE,
			"The traffic goes through an encrypted tunnel, so the kernel must split each packet before it encrypts it.");
		return false;
	}
	switch (setting_feature(ctx->measured, feature)) {
	case FEATURE_ON:
		rule_out(ctx, ALREADY_IN_USE, "It is already on.");
		return false;
	case FEATURE_OFF:
		ctx->effect->requirement = REQUIRES_SETTING;
		set_feature_command(ctx, feature, arguments);
		return true;
	case FEATURE_ABSENT:
		set_feature_command(ctx, feature, arguments);
		explain_absence(ctx, feature);
		return true;
	default:
		rule_out(ctx, APPLICABILITY_UNKNOWN,
			 "The NIC's offload features could not be read.");
		return false;
	}
}

bool require_calls(const struct rule_context *ctx)
{
	if (isnan(ctx->shape->out.calls))
		rule_out(ctx, APPLICABILITY_UNKNOWN,
			 "No socket calls were counted for the links' traffic.");
	return !ctx->effect->applicability;
}

bool require_known_parts(const struct rule_context *ctx, unsigned int parts)
{
	if (!(ctx->measured->breakdown.unknown_parts & parts))
		return true;
	rule_out(
		ctx, APPLICABILITY_UNKNOWN,
		"The stack samples cannot tell how much of the work that it acts on is done here.");
	return false;
}
