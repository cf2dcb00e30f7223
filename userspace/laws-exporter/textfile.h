/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_TEXTFILE_H
#define LAWS_EXPORTER_TEXTFILE_H

#include "util/base.h"

/* Replaces the file at one stroke, so that a reader sees the old text or the new. */
enum status textfile_write(const char *path, const char *text, size_t size, struct error *error);

#endif /* LAWS_EXPORTER_TEXTFILE_H */
