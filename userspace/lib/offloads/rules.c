// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "offloads/rules.h"

double time_in(const struct rule_context *ctx, unsigned int parts, unsigned int units)
{
	double sum = 0;

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS && parts & BIT(part); unit++)
			sum += units & BIT(unit) ? ctx->measured->breakdown.ns[part][unit] : 0;
	return sum;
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
	*ctx->effect->command = '\0';
	add_reason(ctx, "%s", reason);
}

/* A device's name may contain any character except a slash, a colon and white space. */
void set_command(const struct rule_context *ctx, const char *before, const char *after)
{
	const char *name = ctx->measured->limiting->usage->name;
	char *command = ctx->effect->command;
	const size_t size = sizeof(ctx->effect->command);

	append(command, size, "%s ", before);
	for (; *name; name++)
		append(command, size, "%s%c",
		       isalnum((unsigned char)*name) || strchr("._-", *name) ? "" : "\\", *name);
	append(command, size, " %s", after);
}

bool require_feature(const struct rule_context *ctx, const char *feature, const char *arguments)
{
	switch (setting_feature(ctx->measured, feature)) {
	case FEATURE_ON:
		rule_out(ctx, ALREADY_IN_USE, "It is already on.");
		return false;
	case FEATURE_OFF:
		ctx->effect->requirement = REQUIRES_SETTING;
		set_command(ctx, "ethtool -K", arguments);
		return true;
	case FEATURE_ABSENT:
		add_reason(ctx, "This NIC does not support it.");
		return true;
	default:
		rule_out(ctx, APPLICABILITY_UNKNOWN,
			 "The NIC's offload features could not be read.");
		return false;
	}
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
