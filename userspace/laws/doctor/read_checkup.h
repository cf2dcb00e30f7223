/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_READ_CHECKUP_H
#define LAWS_DOCTOR_READ_CHECKUP_H

#include "laws/doctor/checkup.h"

/*
 * Holds a watch for a moment, and changes nothing. @link is as for read_links().
 * End with snapshot_free(&facts->snapshot).
 */
void read_checkup(struct checkup *facts, const char *link);

void read_module_file(const char *release, struct module_file *file);

#endif /* LAWS_DOCTOR_READ_CHECKUP_H */
