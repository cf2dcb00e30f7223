/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TOP_SCREEN_H
#define LAWS_TOP_SCREEN_H

/* The full screen of laws top. */
#include <wchar.h>

#include "output/output.h"

enum page {
	PAGE_ROWS,
	PAGE_WARNINGS,
	PAGE_HELP,
};

struct screen {
	struct style style;
	enum page page;
	enum column column;
	bool reverse, paused, replaying;
	bool typing; /* the filter */
	wchar_t filter[64];
	long first;  /* the row or line at the top; drawing brings it into range */
	long height; /* of what scrolls, as last drawn */
};

/* False if the terminal is unknown, or cannot place its cursor. */
bool screen_open(void);
void screen_close(void);

/* @report is NULL until there is one. The table must be sorted already. */
void screen_draw(struct screen *screen, const struct report *report,
		 const struct owner_table *table);

#endif /* LAWS_TOP_SCREEN_H */
