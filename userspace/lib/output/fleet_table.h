/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_FLEET_TABLE_H
#define LAWS_OUTPUT_FLEET_TABLE_H

/* The table of a fleet's hosts. A verbose style has more columns. */
#include "advice/fleet.h"
#include "output/style.h"

#define MAX_FLEET_COLUMNS 12

/*
 * The escaped cells of one row, or the headings if @host is NULL. The list ends with NULL. A heading
 * that starts with '>' aligns its column to the right.
 */
char **fleet_cells(const struct fleet_host *host, struct style style);
void fleet_cells_free(char **cells);

#endif /* LAWS_OUTPUT_FLEET_TABLE_H */
