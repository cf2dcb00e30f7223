// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "source/source.h"

static const struct source_ops *choose_ops(const struct source_config *config)
{
	if (config->path)
		return &replay_ops;
	if (config->no_module)
		return &sampled_source_ops;
	return config->budget < 1 || config->sink.add ? &budgeted_source_ops : &module_source_ops;
}

enum status source_open(struct source *source, struct source_config config, struct scope *scope,
			struct error *error)
{
	*source = (struct source){ choose_ops(&config), config };
	source->state = must(calloc(1, source->ops->state_size));
	return source->ops->open(source, scope, error);
}

void source_close(struct source *source)
{
	if (source->state)
		source->ops->close(source);
	free(source->state);
	snapshot_free(&source->start);
	snapshot_free(&source->end);
}

bool source_sleep(struct source *source, int64_t deadline_ns)
{
	do {
		int64_t due = source_poll(source);
		int signal = pacing_wait(MIN(due, deadline_ns), NULL);

		if (signal && signal != SIGCHLD)
			return false;
	} while (monotonic_ns() < deadline_ns);
	return true;
}
