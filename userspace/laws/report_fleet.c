// SPDX-License-Identifier: GPL-2.0-only
/* laws report with several recordings: decides for each tier. An unreadable recording is skipped. */
#include <stdlib.h>

#include "laws/commands.h"
#include "laws/common/folders.h"
#include "laws/common/recording_report.h"

struct fleet_job {
	const struct options *options;
	struct output *output;
	struct options for_host; /* --servers is about the whole fleet, so this leaves it out */
	struct fleet fleet;
	struct spool spool;  /* each host's part of the output, if it has one */
	enum status skipped; /* why the last recording that was skipped could not be used */
};

static enum status write_host(struct fleet_job *job, const struct evaluation *e,
			      struct error *error)
{
	if (job->options->csv) {
		csv_report(output_begin(job->output), e->report, &e->table, job->fleet.count == 1);
		return output_check(job->output, error);
	}
	if (!job->spool.file)
		return STATUS_OK;
	if (job->options->json)
		json_fleet_host(job->spool.file, e->report, &e->table);
	else
		text_fleet_host(job->spool.file, e->report, &e->table, job->output->style);
	return spool_end_piece(&job->spool, error);
}

static enum status add_recording(struct fleet_job *job, const char *path, const char *folder,
				 struct error *error)
{
	struct recording_report file;
	enum status status = recording_report_make(&file, &job->for_host, path, NULL, error);

	if (status) {
		tell_user("laws: ", error->message);
		job->fleet.nr_skipped++;
		job->skipped = status;
		status = STATUS_OK;
	} else {
		if (!*file.sum.end.tier)
			APPEND(file.sum.end.tier, "%s", folder);
		fleet_add(&job->fleet, file.evaluation.report, file.sum.end.tier);
		status = write_host(job, &file.evaluation, error);
	}
	recording_report_free(&file);
	return status;
}

static enum status print_fleet(struct fleet_job *job, struct output *page, struct error *error)
{
	if (!job->fleet.count)
		return STATUS_OK;
	fleet_finish(&job->fleet);
	if (job->options->json)
		json_fleet(output_begin(job->output), &job->fleet, &job->spool);
	else if (!job->options->csv)
		text_fleet(output_begin(job->output), &job->fleet, &job->spool, job->output->style);
	if (page)
		html_fleet(output_begin(page), &job->fleet);
	return output_flush(job->output, error) ?: page ? output_flush(page, error) : STATUS_OK;
}

enum status report_on_fleet(const struct options *options, struct output *output,
			    struct output *page, struct error *error)
{
	struct fleet_job job = { options, output, *options, { &options->what_if } };
	char **folders = folder_names(options->files, options->nr_files);
	enum status status = STATUS_OK;

	job.for_host.what_if.servers = 0;
	if (!options->csv && (options->json || options->view || options->what_if.offload))
		status = spool_open(&job.spool, error);
	for (size_t i = 0; i < options->nr_files; i++) {
		status = status ?: add_recording(&job, options->files[i], folders[i], error);
		free(folders[i]);
	}
	status = spool_close(&job.spool, status ?: print_fleet(&job, page, error), error);
	fleet_free(&job.fleet);
	free(folders);
	if (status || !job.skipped)
		return status;
	return fail(error, job.skipped,
		    "%zu of the %zu recordings were skipped because of the errors above",
		    job.fleet.nr_skipped, options->nr_files);
}
