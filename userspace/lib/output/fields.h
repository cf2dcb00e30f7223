/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_FIELDS_H
#define LAWS_OUTPUT_FIELDS_H

/* The table of output fields in fields.def, which feeds text, JSON, CSV and metrics. */
#include "advice/report.h"
#include "output/style.h"
#include "util/format.h"

/* The outputs that show a field. */
enum {
	IN_JSON = 1,	 /* every report, including each row of a table */
	IN_JSON_TOP = 2, /* every report, except the rows of a table */
	IN_CSV = 4,
	IN_STAT = 8,	     /* a line of "laws stat" */
	IN_REPORT_CSV = 128, /* the CSV of "laws report", after the columns that "laws stat" has */
};

enum field_id {
#define FIELD(name, ...) FIELD_##name,
#include "output/fields.def"
#undef FIELD
	NR_FIELDS
};

struct field {
	const char *name;
	unsigned int outputs;

	const char *group, *key; /* if set, JSON uses these instead of the name */

	/* For text. A column that has a format or a width is aligned to the right. */
	const char *heading;
	struct formatted (*format)(double value); /* NULL if the value is text */
	int width;

	const char *metric, *help; /* if set, laws-exporter has the gauge laws_<metric> */
};

struct field_value {
	enum {
		VALUE_ABSENT, /* JSON leaves the key out */
		VALUE_UNKNOWN,
		VALUE_NUMBER,
		VALUE_COUNT,
		VALUE_TEXT,
	} type;
	double number; /* NAN unless it is a number or a count */
	uint64_t count;
	char *text; /* not escaped; the caller frees it */
};

extern const struct field fields[NR_FIELDS];

#define for_each_field(field, in_outputs)  \
	for_each(field, fields, NR_FIELDS) \
		if ((field)->outputs & (in_outputs))

struct field_value field_value(const struct field *field, const struct report *report);

/* The value as people read it, not escaped. The caller frees it. */
char *field_format(const struct field *field, const struct report *report);

#endif /* LAWS_OUTPUT_FIELDS_H */
