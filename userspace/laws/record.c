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
#define LONG_RUN_NS (3600 * NS_PER_S)

struct record_job {
	struct session session;
	struct recorder recorder;
	struct output *output;
	uint64_t intervals, gaps;
	double seconds, watched_s;
	bool windowed;
	bool json_failed; /* output_close() reports that at the end */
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

/* A log that has gone away must not end the recorder. */
static void notify(const char *message)
{
	sighandler_t old = signal(SIGPIPE, SIG_IGN);

	tell_user(isatty(STDERR_FILENO) ? "\r\033[Klaws: " : "laws: ", message);
	signal(SIGPIPE, old);
}

static enum status start_recording(struct record_job *job, struct error *error)
{
	const struct options *o = job->session.options;
	enum status status = recorder_add(&job->recorder, NULL, &job->session.source.end, error);
	bool is_long = o->duration_ns ? o->duration_ns >= LONG_RUN_NS : !o->program;

	if (!status && is_long && recorder_is_in_memory(&job->recorder))
		notify(format_text(
			       "%.300s is on a file system in memory, so it takes memory as it grows, and a reboot would lose it; for a long recording, choose a path on a disk",
			       job->recorder.path)
			       .text);
	return status;
}

/* If the JSON goes to a file on the disk that has filled, the recording still goes on. */
static enum status print_json(struct record_job *job, struct error *error)
{
	const struct evaluation *e = &job->session.evaluation;
	struct stat status;

	if (job->json_failed)
		return STATUS_OK;
	json_report(output_begin(job->output), e->report, &e->table, true);
	if (!output_flush(job->output, error))
		return STATUS_OK;
	if (fstat(STDOUT_FILENO, &status) || !S_ISREG(status.st_mode))
		return STATUS_FAILED;
	job->json_failed = true;
	notify(format_text("%s. The JSON stops here, but the recording goes on", error->message)
		       .text);
	return STATUS_OK;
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
	return s->options->json ? print_json(job, error) : STATUS_OK;
}

static void print_summary(const struct record_job *job)
{
	uint64_t lost = job->recorder.lost;
	char line[1024] = "";

	APPEND(line, "Recorded %" PRIu64 " interval%s", job->intervals - lost,
	       job->intervals - lost == 1 ? "" : "s");
	if (job->gaps)
		APPEND(line, ", %" PRIu64 " of them without the module", job->gaps);
	if (lost)
		APPEND(line, ". Another %" PRIu64 " could not be stored, which left a gap", lost);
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
						options->max_bytes, notify },
				  .output = output };
	struct measurement measurement = { options->duration_ns, "Recording",
					   choose_period(options), record_interval, &job };
	char host[sizeof(job.session.source.end.host)] = "";
	struct error failure;
	enum status status;

	gethostname(host, sizeof(host) - 1);
	status = recorder_prepare(&job.recorder, host, error)	    ?:
			 session_open(&job.session, options, error) ?:
			 start_recording(&job, error)		    ?:
			 measure(&measurement, &job.session, error) ?:
								      record_interval(&job, error);
	session_close(&job.session);
	if (recorder_finish(&job.recorder, &failure))
		status = fail(error, STATUS_FAILED, "%s", failure.message);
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
