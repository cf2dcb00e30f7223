// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "laws/commands.h"
#include "laws/common/measure.h"
#include "laws/common/session.h"
#include "util/format.h"
#include "store/recorder.h"

#define USUAL_PERIOD_NS (10 * NS_PER_S)
#define INTERVALS_WANTED 30

struct job {
	struct session session;
	struct recorder recorder;
	struct output *output;
	uint64_t intervals, gaps;
	double seconds, watched_s;
	bool windowed;
};

/* A short run needs enough intervals to tell its busy part, and its noise. */
static int64_t period_of(const struct options *options)
{
	int64_t seconds = options->duration_ns / INTERVALS_WANTED / NS_PER_S;

	if (options->period_ns)
		return options->period_ns;
	if (options->program || (options->duration_ns && !seconds))
		return NS_PER_S;
	return seconds && seconds * NS_PER_S < USUAL_PERIOD_NS ? seconds * NS_PER_S :
								 USUAL_PERIOD_NS;
}

/* Whatever keeps the module from answering is a gap, and may be over by the next reading. */
static enum status add_reading(void *data, struct error *error)
{
	struct job *job = data;
	struct session *s = &job->session;
	const struct interval *in = &s->evaluation.host.interval;
	enum status status;

	session_next(s, error);
	status = recorder_add(&job->recorder, &s->start, &s->end, error);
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

static void say_what_was_done(const struct job *job)
{
	char line[512] = "";

	append(line, sizeof(line), "Recorded %" PRIu64 " interval%s", job->intervals,
	       job->intervals == 1 ? "" : "s");
	if (job->gaps)
		append(line, sizeof(line), ", %" PRIu64 " of them without the module", job->gaps);
	if (job->windowed)
		append(line, sizeof(line),
		       ". To keep within its budget, laws watched %s of the time; --budget 100 watches all of it",
		       format_percent(job->watched_s / job->seconds).text);
	append(line, sizeof(line), ". For the verdict, run: laws report %s", job->recorder.path);
	tell_user("", line);
}

enum status run_record(const struct options *options, struct output *output, struct error *error)
{
	struct job job = { .recorder = { options->recording, options->if_present,
					 options->max_bytes },
			   .output = output };
	struct measurement measurement = { options->duration_ns, "Recording", period_of(options),
					   add_reading, &job };
	char host[sizeof(job.session.end.host)] = "";
	enum status status;

	gethostname(host, sizeof(host) - 1);
	status = recorder_prepare(&job.recorder, host, error);
	if (!status) {
		status = session_begin(&job.session, options, error)			    ?:
				 recorder_add(&job.recorder, NULL, &job.session.end, error) ?:
				 measure(&measurement, &job.session, error)		    ?:
				 add_reading(&job, error);
		session_end(&job.session);
	}
	recorder_close(&job.recorder);
	if (!status && !options->json)
		say_what_was_done(&job);
	return measure_finish(&measurement, status, error);
}
