// SPDX-License-Identifier: GPL-2.0-only
/* laws record: writes snapshots of this host to a file. */
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "laws/commands.h"
#include "laws/common/measure.h"
#include "util/format.h"

#define DEFAULT_PERIOD_NS (10 * NS_PER_S)
#define MIN_INTERVALS 30

struct record_job {
	struct session session;
	struct recorder recorder;
	struct output *output;
	uint64_t intervals, gaps;
	double seconds, watched_s;
	bool windowed;
};

/* A short run gets a shorter period, so that its busy part and its noise can still be found. */
static int64_t choose_period(const struct options *options)
{
	int64_t seconds = options->duration_ns / MIN_INTERVALS / NS_PER_S;

	if (options->source.period_ns)
		return options->source.period_ns;
	if (options->program || (options->duration_ns && !seconds))
		return NS_PER_S;
	return seconds ? MIN(seconds * NS_PER_S, DEFAULT_PERIOD_NS) : DEFAULT_PERIOD_NS;
}

/* If the module does not answer, record a gap and continue: it may be back by the next interval. */
static enum status record_interval(void *data, struct error *error)
{
	struct record_job *job = data;
	struct session *s = &job->session;
	const struct interval *in = &s->evaluation.host.interval;
	enum status status;

	session_next(s, error);
	status = recorder_add(&job->recorder, &s->source.start, &s->source.end, error);
	if (status)
		return status;
	job->intervals++;
	job->gaps += in->gap && !in->unwatched;
	job->windowed |= in->windowed || in->unwatched;
	job->seconds += in->seconds;
	job->watched_s += in->watched_s;
	if (!s->options->json)
		return STATUS_OK;
	json_report(output_begin(job->output), s->evaluation.report, &s->evaluation.table, true);
	return output_flush(job->output, error);
}

static void print_summary(const struct record_job *job)
{
	char line[512] = "";

	APPEND(line, "Recorded %" PRIu64 " interval%s", job->intervals,
	       job->intervals == 1 ? "" : "s");
	if (job->gaps)
		APPEND(line, ", %" PRIu64 " of them without the module", job->gaps);
	if (job->windowed)
		APPEND(line,
		       ". To keep within its budget, laws watched %s of the time; --budget 100 watches all the time",
		       format_percent(job->watched_s / job->seconds).text);
	APPEND(line, ". For the verdict, run: laws report %s", job->recorder.path);
	tell_user("", line);
}

static enum status record(const struct options *options, struct output *output, struct error *error)
{
	struct record_job job = { .recorder = { options->recording, options->if_present,
						options->max_bytes },
				  .output = output };
	struct measurement measurement = { options->duration_ns, "Recording",
					   choose_period(options), record_interval, &job };
	char host[sizeof(job.session.source.end.host)] = "";
	enum status status;

	gethostname(host, sizeof(host) - 1);
	status = recorder_prepare(&job.recorder, host, error)				   ?:
			 session_open(&job.session, options, error)			   ?:
			 recorder_add(&job.recorder, NULL, &job.session.source.end, error) ?:
			 measure(&measurement, &job.session, error)			   ?:
			 record_interval(&job, error);
	session_close(&job.session);
	recorder_close(&job.recorder);
	if (!status && !options->json)
		print_summary(&job);
	return measure_finish(&measurement, status, error);
}

/* Root keeps its capabilities, because --calibrate and the command that it runs may need them. */
enum status run_record(const struct options *options, struct output *output, struct error *error)
{
	struct source_config config = session_config(options, NULL);
	struct options confined = *options;
	enum status status = STATUS_OK;

	if (geteuid())
		status = source_drop_privileges(&config, &confined.source.sampler, error);
	status = status ?: record(&confined, output, error);
	sampler_close(confined.source.sampler);
	return status;
}
