// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/fields.h"
#include "output/phrases.h"

#define ABSENT ((struct field_value){ VALUE_ABSENT, NAN })

static struct field_value as_number(double value)
{
	return (struct field_value){ VALUE_NUMBER, value };
}

static struct field_value as_count(uint64_t value, bool known)
{
	return (struct field_value){ known ? VALUE_COUNT : VALUE_UNKNOWN,
				     known ? (double)value : NAN, value };
}

static struct field_value as_text(const char *text)
{
	return (struct field_value){ text ? VALUE_TEXT : VALUE_UNKNOWN, NAN,
				     .text = text ? must(strdup(text)) : NULL };
}

static struct field_value as_warning_codes(const struct warnings *warnings)
{
	char codes[NR_WARNINGS * 24] = "";

	for_each(warning, warnings->list, warnings->count)
		APPEND(codes, "%s%s", *codes ? " " : "", warning->code);
	return as_text(codes);
}

static bool has_bytes(const struct measurements *m)
{
	return m->traffic != TRAFFIC_UNKNOWN;
}

/* Without the module, bytes are the only thing that is counted. */
static bool has_calls(const struct measurements *m)
{
	return has_bytes(m) && !m->interval->end->sampled_only;
}

static bool has_udp(const struct measurements *m)
{
	return has_bytes(m) && m->interval->end->has_udp;
}

static bool has_udp_calls(const struct measurements *m)
{
	return has_udp(m) && has_calls(m);
}

static double not_tcp_share(const struct measurements *m)
{
	const struct counts *counts = &m->interval->counts;

	return (has_calls(m) ? (double)counts->counter[LAWS_C_NOT_TCP_NS] : NAN) /
	       (double)counts->state[LAWS_STATE_NET_RX].all;
}

static const char *recording_path(const struct interval *in)
{
	const struct history *history = in->history ?: in->host->history;

	return history ? history->path : NULL;
}

static struct formatted format_bytes_as_bit_rate(double bytes_per_s)
{
	return format_bit_rate(8 * bytes_per_s);
}

const struct field fields[NR_FIELDS] = {
#define FIELD(name, value, ...) { #name, __VA_ARGS__ },
#include "output/fields.def"
#undef FIELD
};

struct field_value field_value(const struct field *field, const struct report *r)
{
	const struct interval *in = &r->interval;
	const struct measurements *m = &r->measured;
	const struct prediction *nic = predictions_nic(&r->predicted);

	switch (field - fields) {
#define FIELD(name, value, ...) \
	case FIELD_##name:      \
		return value;
#include "output/fields.def"
	default:
		return ABSENT;
	}
}

char *field_format(const struct field *field, const struct report *report)
{
	struct field_value value = field_value(field, report);

	return value.text ?: must(strdup((field->format ?: format_number)(value.number).text));
}
