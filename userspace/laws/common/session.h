/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_SESSION_H
#define LAWS_COMMON_SESSION_H

/* A source together with the evaluation of its latest interval, as the commands use them. */
#include "laws/options.h"

struct session {
	const struct options *options;
	struct query query;
	struct source source;
	struct evaluation evaluation; /* empty until the first session_next() */
};

/* Completes the configuration for reading @path or, if that is NULL, for measuring this host. */
struct source_config session_config(const struct options *options, const char *path);

/* Opens a source with that configuration, and shows its notice. Call source_close() in any case. */
enum status session_open_source(struct source *source, const struct options *options,
				const char *path, struct scope *scope, struct error *error);

/* Call session_close() even if this fails. */
enum status session_open(struct session *session, const struct options *options,
			 struct error *error);
void session_close(struct session *session);

/* Evaluates the source's latest interval. */
void session_evaluate(struct session *session);

/* Calls source_next(), and evaluates the new interval if there is one. */
enum status session_next(struct session *session, struct error *error);

#endif /* LAWS_COMMON_SESSION_H */
