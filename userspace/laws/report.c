// SPDX-License-Identifier: GPL-2.0-only
/* laws report: gives the verdict on this host or on recordings. */
#include <sys/param.h>

#include "analysis/history/point.h"
#include "laws/commands.h"
#include "laws/common/measure.h"
#include "laws/common/recording_report.h"

#define DEFAULT_DURATION_NS (5 * NS_PER_S)
#define TIMELINE_POINTS 200

struct outputs {
	struct output *report, *page; /* the page is NULL without --html */
};

/* The page always has a table. Without --by, it lists the cgroups. */
static void print_page(FILE *out, const struct evaluation *evaluation, const struct query *query)
{
	struct owner_table services;

	owner_table_make(&services, &evaluation->host, query->view ?: VIEW_CGROUP, &query->scope);
	html_report(out, evaluation->report, &services);
	owner_table_free(&services);
}

static enum status print_report(const struct evaluation *evaluation, const struct query *query,
				const struct options *options, struct outputs to,
				struct error *error)
{
	if (options->csv)
		csv_report(output_begin(to.report), evaluation->report, &evaluation->table, true);
	else if (options->json)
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
	struct recording_report file;
	enum status status = recording_report_make(&file, options, options->files[0], NULL, error);

	status = status ?: print_report(&file.evaluation, &file.query, options, to, error);
	recording_report_free(&file);
	return status;
}

/* A live report compares the first and last snapshots. Only the page's timeline needs others. */
struct live_job {
	struct session session;
	struct snapshot first;
	struct history history;
};

static enum status add_timeline_point(void *data, struct error *error)
{
	struct live_job *job = data;
	enum status status = session_next(&job->session, error);

	history_add(&job->history, point_make(&job->session.evaluation.report->measured,
					      &job->session.query.scope, 0));
	return status;
}

static enum status finish_live(struct live_job *job, struct outputs to, struct error *error)
{
	struct session *s = &job->session;
	enum status status = add_timeline_point(job, error);

	if (status)
		return status;
	history_finish(&job->history);
	evaluation_make(&s->evaluation, &job->first, &s->source.end, &s->query, &job->history);
	status = print_report(&s->evaluation, &s->query, s->options, to, error);
	if (!status && s->evaluation.host.interval.gap)
		return fail(error, STATUS_FAILED,
			    "the module was reloaded during the measurement; measure again");
	return status;
}

static enum status report_on_host(const struct options *options, struct outputs to,
				  struct error *error)
{
	struct live_job job = {};
	struct measurement m = { options->duration_ns ?: DEFAULT_DURATION_NS, "Measuring", 0,
				 add_timeline_point, &job };
	enum status status = session_open(&job.session, options, error);

	if (to.page)
		m.period_ns = MAX(m.duration_ns / TIMELINE_POINTS, NS_PER_S);
	snapshot_copy(&job.first, &job.session.source.end);
	status = status ?: measure(&m, &job.session, error) ?: finish_live(&job, to, error);
	session_close(&job.session);
	snapshot_free(&job.first);
	history_free(&job.history);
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
