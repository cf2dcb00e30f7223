// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/history/steps.h"

void sample_add(struct sample *s, double value, const struct point *point)
{
	if (isnan(value))
		return;
	*PUSH(s->values, s->count) = (struct sample_value){ (float)value, point->covered_s };
	s->seconds += point->covered_s;
	s->sorted = false;
}

static int ascending(const void *left, const void *right)
{
	return ORDER(((const struct sample_value *)left)->value,
		     ((const struct sample_value *)right)->value);
}

static void sort(struct sample *s)
{
	if (s->count && !s->sorted)
		qsort(s->values, s->count, sizeof(*s->values), ascending);
	s->sorted = true;
}

/* Values are weighted by time, because under a budget busy hours have longer intervals. */
double sample_percentile(struct sample *s, double rank)
{
	double mean = s->seconds / (double)s->count;
	double left = rank * (s->seconds - mean) + mean / 2;
	size_t i = 0;

	sort(s);
	while (i + 1 < s->count && (left -= s->values[i].seconds) >= 0)
		i++;
	return s->count ? s->values[i].value : NAN;
}

double sample_nth_highest(struct sample *s, size_t n)
{
	sort(s);
	return s->count ? s->values[s->count > n ? s->count - n : 0].value : NAN;
}

void sample_free(struct sample *s)
{
	free(s->values);
	*s = (struct sample){};
}
