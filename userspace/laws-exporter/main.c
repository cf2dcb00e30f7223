// SPDX-License-Identifier: GPL-2.0-only
/* laws-exporter: watches this host within a budget, and publishes metrics for Prometheus. */
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "source/source.h"
#include "output/destination.h"
#include "laws-exporter/server.h"
#include "laws-exporter/prometheus.h"
#include "laws-exporter/textfile.h"
#include "util/format.h"

#define LOG_PREFIX "laws-exporter: "

/*
 * Each update allocates and frees large arrays of rows. Unless this threshold is set, glibc raises
 * it, and the arrays then leave holes in the heap that are not returned to the kernel.
 */
#define MMAP_THRESHOLD (128 * 1024)

/* Tracks an operation that can fail repeatedly, so that only changes are logged. */
struct failure_log {
	const char *recovery_message;
	struct error last;
};

struct exporter {
	struct settings settings;
	struct server *server; /* NULL if it only writes a file */
	struct textfile textfile;
	struct source source;
	struct metric_counters counters;
	struct failure_log module, file;
	bool told_about_samples;
};

static void log_change(struct failure_log *log, enum status status, const struct error *error)
{
	const char *now = status ? error->message : "";

	if (!strcmp(now, log->last.message))
		return;
	tell_user(LOG_PREFIX, status ? now : log->recovery_message);
	log->last = status ? *error : (struct error){};
}

static enum status publish(struct exporter *e, bool up, struct error *error)
{
	struct metrics metrics = { up,
				   e->settings.source.budget,
				   (double)own_cpu_ns() / NS_PER_S,
				   (double)e->source.kernel_ns / NS_PER_S,
				   e->source.nr_windows,
				   &e->counters,
				   up ? metric_counters_report(&e->counters) : NULL,
				   up ? metric_counters_decision(&e->counters) : NULL };
	enum status status = STATUS_OK;
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	prometheus_metrics(out, &metrics);
	if (fclose(out))
		must(NULL);
	if (e->settings.textfile)
		status = textfile_write(&e->textfile, text, error);
	if (e->server)
		server_publish(e->server, text, size);
	else
		free(text);
	return status;
}

static void add_interval(void *data, const struct snapshot *start, const struct snapshot *end)
{
	const char *problem = sampling_problem(end->sampling);
	struct exporter *e = data;

	if (problem && !e->told_about_samples)
		tell_user(
			LOG_PREFIX,
			format_text("changes and cards are not ranked, because %s", problem).text);
	e->told_about_samples |= !!problem;
	metric_counters_add(&e->counters, start, end);
}

static enum status main_loop(struct exporter *e, struct error *error)
{
	struct source_config config = e->settings.source;
	enum status status;
	int64_t deadline;

	config.peers = true;
	config.cgroups_only = true;
	config.sink = (struct interval_sink){ add_interval, e };
	status = source_open(&e->source, config, &(struct scope){}, error);
	/* A missing module may be loaded later, but these errors are permanent. */
	if (status == STATUS_USAGE || status == STATUS_NOT_PERMITTED)
		return status;
	for (deadline = monotonic_ns();; status = source_next(&e->source, error)) {
		log_change(&e->module, status, error);
		log_change(&e->file, publish(e, !status, error), error);
		deadline = pacing_next(deadline, e->settings.period_ns);
		if (!source_sleep(&e->source, deadline))
			return STATUS_OK;
	}
}

static void announce(const struct endpoint *at)
{
	bool ipv6 = strchr(at->host, ':');

	tell_user(LOG_PREFIX, format_text("serving http://%s%s%s:%u/metrics", ipv6 ? "[" : "",
					  at->host, ipv6 ? "]" : "", at->port)
				      .text);
}

static enum status run(struct exporter *e, struct error *error)
{
	struct settings *s = &e->settings;
	enum status status = source_drop_privileges(&s->source, &s->source.sampler, error);

	if (!status && s->listens)
		status = server_open(&e->server, &s->endpoint, error);
	e->textfile.path = s->textfile;
	e->counters.what_if = &s->what_if;
	e->counters.max_cgroups = s->max_cgroups;
	status = status ?: publish(e, false, error);
	if (!status) {
		if (s->listens)
			announce(&s->endpoint);
		status = main_loop(e, error);
		/* A stale file would look like a host whose counters have stopped. */
		if (s->textfile)
			textfile_remove(&e->textfile);
	}
	server_stop(e->server);
	source_close(&e->source);
	sampler_close(s->source.sampler);
	metric_counters_free(&e->counters);
	return status;
}

int main(int argc, char **argv)
{
	static struct exporter e = { .module.recovery_message = "the module is available again",
				     .file.recovery_message =
					     "the metrics file can be written again" };
	struct error error;
	enum status status;

	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
	protect_outputs();
	status = settings_parse(&e.settings, argc, argv, &error);
	setlocale(LC_CTYPE, "");
	if (!status && e.settings.cli->info)
		cli_print_info(e.settings.cli, stdout);
	else if (!status && signal(SIGPIPE, SIG_IGN) != SIG_ERR)
		status = run(&e, &error);
	if (!status && fflush(stdout))
		status = fail(&error, STATUS_FAILED, "cannot write to standard output: %m");
	if (status)
		tell_user(LOG_PREFIX, error.message);
	return (int)status;
}
