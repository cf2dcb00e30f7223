// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-exporter/metric_format.h"
#include "util/escape.h"

static void print_label(FILE *out, const char *name, const char *value)
{
	char *safe = escape(value, true);

	fprintf(out, "%s=\"", name);
	for (const char *c = safe; *c; c++) {
		if (*c == '"' || *c == '\\')
			fputc('\\', out);
		fputc(*c, out);
	}
	fputc('"', out);
	free(safe);
}

void print_sample(struct family *f, const char *const *labels, double value)
{
	if (!isfinite(value))
		return;
	if (!f->begun)
		fprintf(f->out, "# HELP laws_%s %s\n# TYPE laws_%s %s\n", f->name, f->help, f->name,
			strstr(f->name, "_total") ? "counter" : "gauge");
	f->begun = true;
	fprintf(f->out, "laws_%s", f->name);
	for (size_t i = 0; labels && labels[i]; i += 2) {
		fputc(i ? ',' : '{', f->out);
		print_label(f->out, labels[i], labels[i + 1]);
	}
	fprintf(f->out, "%s %.15g\n", labels ? "}" : "", value);
}

void print_single(FILE *out, const char *name, const char *help, double value)
{
	print_sample(&(struct family){ out, name, help }, NULL, value);
}
