// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "store/folded/lines.h"

#define MAX_LINE_BYTES (1 << 20)
#define MAX_WEIGHT 1e24

/* Tools print a few lines of their own, such as "Attaching 1 probe...", and people add titles. */
#define MAX_SKIPPED_LINES 20

/* 'perf report' leaves out rare stacks. Its output must still hold this share of the samples. */
#define MIN_COVERAGE 0.97
#define HOW_TO_REPORT "'perf report --stdio --no-children -g folded,0,caller,count'"

struct span {
	const char *start, *end;
};

static struct span trimmed(const char *start, const char *end)
{
	while (start < end && *start == ' ')
		start++;
	while (start < end && end[-1] == ' ')
		end--;
	return (struct span){ start, end };
}

static size_t length_of(struct span s)
{
	return (size_t)(s.end - s.start);
}

static struct span take_line(const char **at)
{
	const char *start = *at, *end = strchrnul(start, '\n');

	*at = end + !!*end;
	return trimmed(start, end);
}

/* Removes the first or the last word from @line, and returns it. */
static struct span take_word(struct span *line, bool first)
{
	const char *space = (first ? memchr : memrchr)(line->start, ' ', length_of(*line));
	struct span all = *line;

	if (first) {
		*line = trimmed(space ?: all.end, all.end);
		return (struct span){ all.start, space ?: all.end };
	}
	*line = trimmed(all.start, space ?: all.start);
	return (struct span){ space ? space + 1 : all.start, all.end };
}

static bool is_percentage(struct span word)
{
	return word.start < word.end && word.end[-1] == '%';
}

/* Returns NAN unless the word is a decimal number or a percentage. */
static double number_in(struct span word)
{
	const char *end = word.end - is_percentage(word);
	char *parsed;
	double value;

	if (word.start == end || word.start + strspn(word.start, "0123456789.eE+-") != end)
		return NAN;
	value = strtod(word.start, &parsed);
	return parsed == end ? value : NAN;
}

static double take_number(struct span *line, bool first)
{
	return number_in(take_word(line, first));
}

static bool contains(struct span line, const char *text)
{
	return memmem(line.start, length_of(line), text, strlen(text));
}

/* The name of a process may start with '#' too. */
static bool is_comment(struct span line)
{
	if (line.start == line.end)
		return true;
	return *line.start == '#' &&
	       (line.start[1] == ' ' || !contains(line, ";") || isnan(take_number(&line, false)));
}

/*
 * 'perf report' puts a line such as "20.56%  nginx  [k] tcp_ack" above each function's stacks. Its
 * first column may also be a count, which other files may have in front of a single frame.
 */
static bool is_heading(struct span line, bool is_report)
{
	struct span word = take_word(&line, true);

	return !isnan(number_in(word)) && line.start - word.end >= 2 && !contains(line, ";") &&
	       (is_report || is_percentage(word) || contains(line, "[k] ") ||
		contains(line, "[.] "));
}

static struct span unquoted(struct span stack)
{
	if (length_of(stack) < 2 || *stack.start != '"' || stack.end[-1] != '"')
		return stack;
	return (struct span){ stack.start + 1, stack.end - 1 };
}

/* "ffffffff81727c82 tcp_ack+0x32 ([kernel.kallsyms])" */
static bool is_perf_script_frame(struct span line)
{
	struct span address = take_word(&line, true);

	return address.start + strspn(address.start, "0123456789abcdef") == address.end &&
	       (length_of(address) == 16 || (contains(line, " (") && line.end[-1] == ')')) &&
	       length_of(line) && !contains(line, ";");
}

/* Evidence of whether "f 12 345" has the weight 12345, or has a frame that ends in a number. */
struct grouping {
	size_t longest_plain, longest_grouped; /* the digits of a weight, by each reading */
	struct span example;		       /* the longest grouped one */
	size_t example_nr;
	bool has_other_pairs; /* two numbers that cannot be one, such as "12 5" */
};

static size_t leading_digits(struct span word)
{
	return word.start < word.end ? strspn(word.start, "0123456789") : 0;
}

static void survey_grouping(struct grouping *g, struct span line, size_t nr, bool first)
{
	struct span weight = take_word(&line, first), next = take_word(&line, first);
	struct span high = first ? weight : next, low = first ? next : weight;
	size_t digits = leading_digits(high);

	if (isnan(number_in(weight)))
		return;
	if (leading_digits(weight) > g->longest_plain)
		g->longest_plain = leading_digits(weight);
	/* A frame on its own may be a thread's name, such as "Worker 12". */
	if (isnan(number_in(next)) || !contains(line, ";"))
		return;
	if (digits > 3 || digits != length_of(high) || leading_digits(low) != 3) {
		g->has_other_pairs = true;
	} else if (digits + 3 > g->longest_grouped) {
		g->longest_grouped = digits + 3;
		g->example = (struct span){ high.start, low.start + 3 };
		g->example_nr = nr;
	}
}

static enum status check_grouping(const struct grouping *g, struct error *error)
{
	if (g->has_other_pairs || g->longest_grouped <= g->longest_plain)
		return STATUS_OK;
	return fail(
		error, STATUS_FAILED,
		"line %zu has '%.*s', in which the space could separate thousands or end a frame; write the weight like 12345, or put a semicolon between the frame and the space",
		g->example_nr, (int)fmin((double)length_of(g->example), 40), g->example.start);
}

struct survey {
	size_t first, last,
		two_last;   /* lines that start with a number, end with one, and with two */
	size_t percentages; /* lines that start with one */
	size_t headings, script_frames;
	struct grouping at_start, at_end;
	bool is_report, has_children, is_bpftrace;
	double stated_samples; /* from the header of 'perf report', rounded down */
};

static void survey_line(struct survey *s, struct span line, size_t nr)
{
	struct span front = line, back = line, word = take_word(&front, true);
	char *unit;

	if (!strncmp(line.start, "# Samples: ", 11)) {
		s->is_report = true;
		s->stated_samples = strtod(line.start + 11, &unit);
		s->stated_samples *= *unit == 'K' ? 1e3 : *unit == 'M' ? 1e6 : 1;
	}
	if (is_comment(line))
		return;
	if (is_heading(line, s->is_report)) {
		s->headings++;
		s->has_children |= is_percentage(word) && is_percentage(take_word(&front, true));
		return;
	}
	if (is_perf_script_frame(line) &&
	    isnan(take_number(&(struct span){ line.start, line.end }, false))) {
		s->script_frames++;
		return;
	}
	s->is_bpftrace |= *line.start == '@' && line.end[-1] == '[';
	survey_grouping(&s->at_start, line, nr, true);
	survey_grouping(&s->at_end, line, nr, false);
	s->first += !isnan(number_in(word));
	s->percentages += is_percentage(word);
	if (!isnan(take_number(&back, false))) {
		s->last++;
		s->two_last += !isnan(take_number(&back, false));
	}
}

static const char *other_format(const struct survey *s)
{
	if (s->script_frames > s->first + s->last)
		return "it is the output of 'perf script', with one frame on each line; fold it first, with stackcollapse-perf.pl or inferno-collapse-perf";
	if (s->is_bpftrace)
		return "it is the output of bpftrace, with one frame on each line; fold it first, with stackcollapse-bpftrace.pl";
	if (s->has_children)
		return "it is from 'perf report --children', which repeats each stack under all of its functions; use " HOW_TO_REPORT;
	if (s->headings > s->first + s->last)
		return "it is from 'perf report', but lacks the folded stacks of most functions; use " HOW_TO_REPORT;
	if (s->last >= s->first && s->two_last > s->last / 2)
		return "it is a differential profile, with two weights on each line; give one of the two profiles that it was made from";
	return NULL;
}

static enum status check_line(struct folded_lines *l, struct span line, size_t nr, double *total,
			      struct error *error)
{
	struct span stack = line, word = take_word(&stack, l->weight_first);
	int shown = length_of(word) < 40 ? (int)length_of(word) : 40;
	double weight = number_in(word);

	if (length_of(line) > MAX_LINE_BYTES)
		return fail(
			error, STATUS_FAILED,
			"line %zu is longer than 1 MiB; a folded profile has one stack on each line",
			nr);
	if (weight < 0)
		return fail(
			error, STATUS_FAILED,
			"line %zu has a negative weight, as in a differential profile; give one of the two profiles that it was made from",
			nr);
	if (weight > MAX_WEIGHT)
		return fail(error, STATUS_FAILED,
			    "line %zu has the weight '%.*s', which is too large to be real", nr,
			    shown, word.start);
	if (!isnan(weight)) {
		*total += weight;
		return STATUS_OK;
	}
	if (isdigit((unsigned char)*word.start) &&
	    word.start + strspn(word.start, "0123456789.,'") == word.end && contains(word, ","))
		return fail(
			error, STATUS_FAILED,
			"line %zu has the weight '%.*s', in which the comma could separate thousands or decimals; write it like 1234 or 1.234",
			nr, shown, word.start);
	l->first_skipped = l->first_skipped ?: nr;
	if (!contains(line, ";") && ++l->nr_skipped <= MAX_SKIPPED_LINES)
		return STATUS_OK;
	return fail(
		error, STATUS_FAILED,
		"line %zu is not a stack followed by a space and a weight, such as 'main;write;vfs_write 12'; check that the file is complete, or make it with " HOW_TO_FOLD,
		contains(line, ";") ? nr : l->first_skipped);
}

enum status folded_lines_open(struct folded_lines *l, const char *text, struct error *error)
{
	struct survey s = {};
	const char *at = text;
	double total = 0, whole;

	for (size_t nr = 1; *at; nr++)
		survey_line(&s, take_line(&at), nr);
	*l = (struct folded_lines){ text, s.first > s.last, s.is_report };
	if (check_grouping(l->weight_first ? &s.at_start : &s.at_end, error))
		return STATUS_FAILED;
	if (other_format(&s))
		return fail(error, STATUS_FAILED, "%s", other_format(&s));

	at = text;
	for (size_t nr = 1; *at; nr++) {
		struct span line = take_line(&at);

		if (!is_comment(line) && !is_heading(line, l->is_report) &&
		    check_line(l, line, nr, &total, error))
			return STATUS_FAILED;
	}
	whole = s.percentages > s.first / 2 ? 100 : s.stated_samples;
	if (l->weight_first && total < MIN_COVERAGE * whole)
		return fail(
			error, STATUS_FAILED,
			"its stacks hold only %.0f%% of the samples, because 'perf report' leaves out rare ones; use " HOW_TO_REPORT,
			100 * total / whole);
	return STATUS_OK;
}

bool folded_lines_next(const struct folded_lines *l, const char **at, struct folded_line *found)
{
	while (**at) {
		struct span line = take_line(at);

		if (is_comment(line) || is_heading(line, l->is_report))
			continue;
		found->weight = take_number(&line, l->weight_first);
		line = unquoted(line);
		found->stack = line.start;
		found->length = length_of(line);
		if (found->weight > 0)
			return true;
	}
	return false;
}
