/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_TEXTFILE_H
#define LAWS_EXPORTER_TEXTFILE_H

/* Writes the metrics to a file for node_exporter's textfile collector. */
#include "util/base.h"

/* Replaces the file atomically, so that a reader sees either the old text or the new. */
enum status textfile_write(const char *path, const char *text, struct error *error);

#endif /* LAWS_EXPORTER_TEXTFILE_H */
