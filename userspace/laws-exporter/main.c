// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/live.h"
#include "output/destination.h"
#include "laws-exporter/server.h"
#include "laws-exporter/textfile.h"
#include "laws-exporter/prometheus.h"

#define LEAD "laws-exporter: "

/* Something that may fail for a while. The log gets each change, not each failure. */
struct trouble {
	const char *over;
	struct error last;
};

struct exporter {
	struct settings settings;
	struct server *server; /* or NULL */
	struct live live;
	struct metric_counters counters;
	struct trouble module, file;
};

static void note(struct trouble *trouble, enum status status, const struct error *error)
{
	const char *now = status ? error->message : "";

	if (!strcmp(now, trouble->last.message))
		return;
	tell_user(LEAD, status ? now : trouble->over);
	trouble->last = status ? *error : (struct error){};
}

static enum status publish(struct exporter *e, bool up, struct error *error)
{
	struct metrics metrics = { up,
				   e->settings.source.budget,
				   (double)own_cpu_ns() / NS_PER_S,
				   (double)e->live.windows.meter.kernel_ns / NS_PER_S,
				   e->live.windows.count,
				   &e->counters,
				   up ? metric_counters_report(&e->counters) : NULL };
	enum status status = STATUS_OK;
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	prometheus_metrics(out, &metrics);
	if (fclose(out))
		must(NULL);
	if (e->settings.textfile)
		status = textfile_write(e->settings.textfile, text, size, error);
	if (e->server)
		server_publish(e->server, text, size);
	else
		free(text);
	return status;
}

static void show(struct exporter *e, enum status status, struct error *error)
{
	note(&e->module, status, error);
	note(&e->file, publish(e, !status, error), error);
}

static void add_to_totals(void *counters, const struct snapshot *start, const struct snapshot *end)
{
	metric_counters_add(counters, start, end);
}

static enum status watch(struct exporter *e, struct error *error)
{
	enum status status = live_feed(&e->live, &e->settings.source,
				       (struct sink){ add_to_totals, &e->counters }, error);
	int64_t deadline = monotonic_ns();

	/* The module may yet be loaded, but these will not mend. */
	if (status == STATUS_USAGE || status == STATUS_NOT_PERMITTED)
		return status;
	for (;;) {
		show(e, status, error);
		deadline = live_deadline(deadline, e->settings.period_ns);
		if (live_sleep(&e->live, deadline, NULL))
			return STATUS_OK;
		status = live_read(&e->live, NULL, NULL, error);
	}
}

static void announce(const struct endpoint *at)
{
	bool six = strchr(at->host, ':');
	char line[320] = "";

	append(line, sizeof(line), "serving http://%s%s%s:%u/metrics", six ? "[" : "", at->host,
	       six ? "]" : "", at->port);
	tell_user(LEAD, line);
}

static enum status run(struct exporter *e, struct error *error)
{
	struct settings *s = &e->settings;
	enum status status = s->listens ? server_open(&e->server, &s->endpoint, error) : STATUS_OK;

	e->counters.what_if = &s->what_if;
	e->counters.max_cgroups = s->max_cgroups;
	status = status ?: publish(e, false, error);
	if (!status) {
		if (s->listens)
			announce(&s->endpoint);
		status = watch(e, error);
		/* A file that stayed would pass for a host whose counters stand still. */
		if (s->textfile)
			unlink(s->textfile);
	}
	server_stop(e->server);
	live_end(&e->live);
	metric_counters_free(&e->counters);
	return status;
}

int main(int argc, char **argv)
{
	static struct exporter e = { .module.over = "the module answers again",
				     .file.over = "the file is being written again" };
	struct error error;
	enum status status = settings_parse(&e.settings, argc, argv, &error);

	setlocale(LC_CTYPE, "");
	if (!status && e.settings.cli->info)
		cli_print_info(e.settings.cli, stdout);
	else if (!status && signal(SIGPIPE, SIG_IGN) != SIG_ERR)
		status = run(&e, &error);
	if (!status && fflush(stdout))
		status = fail(&error, STATUS_FAILED, "cannot write to standard output: %m");
	if (status)
		tell_user(LEAD, error.message);
	return (int)status;
}
