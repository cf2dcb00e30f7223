/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_TEXTFILE_H
#define LAWS_EXPORTER_TEXTFILE_H

/* Writes the metrics to a file for node_exporter's textfile collector. */
#include "util/base.h"

struct textfile {
	const char *path;
	int64_t written_ns; /* the Unix time of the last success, or 0 */
	bool marked_stale;
};

/*
 * Replaces the file atomically, so that node_exporter sees either the old text or the new. If that
 * fails, it tries to leave a short file that says that the metrics are not current.
 */
enum status textfile_write(struct textfile *file, const char *text, struct error *error);
void textfile_remove(const struct textfile *file);

#endif /* LAWS_EXPORTER_TEXTFILE_H */
