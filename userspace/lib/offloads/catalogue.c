// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "offloads/rules.h"

const struct offload_rule catalogue[] = {
	{ "checksum", "checksum offload", rule_checksum },
	{ "tso", "TSO", rule_tso, true },
	{ "gro", "GRO", rule_gro, true },
	{ "hw_gro", "GRO in hardware", rule_hw_gro, true },
	{ "jumbo", "jumbo frames", rule_jumbo, true },
	{ "big_tcp", "BIG TCP", rule_big_tcp },
	{ "sendfile", "sendfile", rule_sendfile, true },
	{ "zerocopy_send", "zero-copy send", rule_zerocopy_send },
	{ "zerocopy_receive", "zero-copy receive", rule_zerocopy_receive },
	{ "tls", "TLS offload", rule_tls },
	{ "toe", "a full TCP engine", rule_toe },
	{ "rdma", "RDMA", rule_rdma },
	{ "dpu", "a DPU", rule_dpu },
	{ "faster_link", "a faster link", rule_faster_link },
	{ "more_cpus", "twice the CPUs", rule_more_cpus },
	{},
};

static bool is_spelt(const char *typed, const char *name)
{
	for (;; typed++, name++) {
		typed += strspn(typed, " \t-_");
		name += strspn(name, " -_");
		if (tolower((unsigned char)*typed) != tolower((unsigned char)*name) || !*name)
			return !*typed && !*name;
	}
}

const struct offload_rule *catalogue_find(const char *name)
{
	for (const struct offload_rule *entry = catalogue; entry->name; entry++)
		if (is_spelt(name, entry->name) || is_spelt(name, entry->words))
			return entry;
	return NULL;
}

const char *requirement_name(enum requirement requirement)
{
	static const char *const names[] = { "setting", "network", "application", "purchase" };

	return names[requirement];
}

const char *applicability_name(enum applicability applicability)
{
	static const char *const names[] = { "open", "in_place", "no_use", "unknown" };

	return names[applicability];
}

double time_in(const struct rule_context *s, unsigned int parts, unsigned int units)
{
	double sum = 0;

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS && parts & BIT(part); unit++)
			sum += units & BIT(unit) ? s->report->breakdown.ns[part][unit] : 0;
	return sum;
}

void scale_cost(const struct rule_context *s, unsigned int parts, unsigned int units, double share)
{
	for (size_t part = 0; part < NR_PARTS && isfinite(share); part++)
		for (size_t unit = 0; unit < NR_UNITS && parts & BIT(part); unit++)
			s->effect->left[part][unit] *= units & BIT(unit) ? fmax(share, 0) : 1;
}

void add_work(const struct rule_context *s, double ns)
{
	const struct report *r = s->report;

	s->effect->added_ns += ns / (s->shape->out.bytes + s->shape->in.bytes) *
			       (r->bytes_from_links ? 1 :
						      fmin(report_linkward_bytes(r) / r->bytes, 1));
}

void add_reason(const struct rule_context *s, const char *fmt, ...)
{
	char *reason = s->effect->reason;
	size_t used = strlen(reason);
	va_list args;

	if (s->scenario != SCENARIO_LIKELY || used + 2 >= sizeof(s->effect->reason))
		return;
	if (used)
		reason[used++] = ' ';
	va_start(args, fmt);
	vsnprintf(reason + used, sizeof(s->effect->reason) - used, fmt, args);
	va_end(args);
}

void rule_out(const struct rule_context *s, enum applicability applicability, const char *reason)
{
	s->effect->applicability = applicability;
	*s->effect->command = '\0';
	add_reason(s, "%s", reason);
}

/* A device's name may hold anything but a slash, a colon and blanks. */
void set_command(const struct rule_context *s, const char *before, const char *after)
{
	const char *name = s->report->limiting->usage->name;
	char *command = s->effect->command;
	const size_t size = sizeof(s->effect->command);

	append(command, size, "%s ", before);
	for (; *name; name++)
		append(command, size, "%s%c",
		       isalnum((unsigned char)*name) || strchr("._-", *name) ? "" : "\\", *name);
	append(command, size, " %s", after);
}

bool offer_feature(const struct rule_context *s, const char *feature, const char *arguments)
{
	switch (report_feature(s->report, feature)) {
	case FEATURE_ON:
		rule_out(s, ALREADY_IN_USE, "It is on already.");
		return false;
	case FEATURE_OFF:
		s->effect->requirement = REQUIRES_SETTING;
		set_command(s, "ethtool -K", arguments);
		return true;
	case FEATURE_ABSENT:
		add_reason(s, "This NIC cannot do it.");
		return true;
	default:
		rule_out(s, APPLICABILITY_UNKNOWN, "The link's features are unknown.");
		return false;
	}
}
