// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "laws/commands.h"
#include "laws/common/measure.h"
#include "laws/common/session.h"
#include "laws/common/recording_report.h"

#define DEFAULT_DURATION_NS (5 * NS_PER_S)
#define TIMELINE_POINTS 200

struct outputs {
	struct output *report, *page; /* the page may be NULL */
};

/* The page shows the services, whatever table was asked for. */
static void print_page(FILE *out, const struct evaluation *evaluation, const struct query *query)
{
	struct owner_table services;

	owner_table_make(&services, &evaluation->host, query->view ?: VIEW_CGROUP, &query->scope);
	html_report(out, evaluation->report, &services);
	owner_table_free(&services);
}

static enum status print_report(const struct evaluation *evaluation, const struct query *query,
				bool json, struct outputs to, struct error *error)
{
	if (json)
		json_report(output_begin(to.report), evaluation->report, &evaluation->table, false);
	else
		text_report(output_begin(to.report), evaluation->report, &evaluation->table,
			    to.report->style);
	if (to.page)
		print_page(output_begin(to.page), evaluation, query);
	return output_flush(to.report, error) ?: to.page ? output_flush(to.page, error) : STATUS_OK;
}

static enum status report_on_file(const struct options *options, struct outputs to,
				  struct error *error)
{
	struct recording_report *summary = must(malloc(sizeof(*summary)));
	enum status status =
		recording_report_make(summary, options, options->files[0], NULL, error) ?:
			print_report(&summary->evaluation, &summary->query, options->json, to,
				     error);

	recording_report_free(summary);
	free(summary);
	return status;
}

/* The report is of the first reading and the last. Only a page's timeline needs those between. */
struct job {
	struct session session;
	struct snapshot first;
	struct history history;
};

static enum status add_point(void *data, struct error *error)
{
	struct job *job = data;
	enum status status = session_next(&job->session, error);

	history_add(&job->history, measured_point(&job->session.evaluation.report->measured, 0));
	return status;
}

static enum status finish(struct job *job, struct outputs to, struct error *error)
{
	struct session *s = &job->session;
	enum status status = add_point(job, error);

	if (status)
		return status;
	history_finish(&job->history);
	evaluation_make(&s->evaluation, &job->first, &s->end, &s->query, &job->history);
	status = print_report(&s->evaluation, &s->query, s->options->json, to, error);
	if (!status && s->evaluation.host.interval.gap)
		return fail(error, STATUS_FAILED,
			    "the module was reloaded during the measurement; measure again");
	return status;
}

static enum status report_on_host(const struct options *options, struct outputs to,
				  struct error *error)
{
	struct job *job = must(calloc(1, sizeof(*job)));
	struct measurement m = { options->duration_ns ?: DEFAULT_DURATION_NS, "Measuring", 0,
				 add_point, job };
	enum status status = session_begin(&job->session, options, error);

	if (to.page)
		m.period_ns = m.duration_ns > TIMELINE_POINTS * NS_PER_S ?
				      m.duration_ns / TIMELINE_POINTS :
				      NS_PER_S;
	snapshot_copy(&job->first, &job->session.end);
	status = status ?: measure(&m, &job->session, error) ?: finish(job, to, error);
	session_end(&job->session);
	snapshot_free(&job->first);
	history_free(&job->history);
	free(job);
	return measure_finish(&m, status, error);
}

enum status run_report(const struct options *options, struct output *output, struct error *error)
{
	struct output page;
	struct outputs to = { output, options->html ? &page : NULL };
	enum status status = to.page ? output_open_file(to.page, options->html, error) : STATUS_OK;

	if (status)
		return status;
	if (options->nr_files > 1)
		status = report_on_fleet(options, output, to.page, error);
	else if (options->nr_files)
		status = report_on_file(options, to, error);
	else
		status = report_on_host(options, to, error);
	return to.page ? output_close(to.page, status, error) : status;
}
