/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TOP_SCREEN_H
#define LAWS_TOP_SCREEN_H

/* Draws the full-screen display of laws top, with curses. */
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
	enum column column; /* the column to sort by */
	bool reverse, paused, replaying;
	bool typing; /* the user is typing the filter */
	wchar_t filter[64];
	long first;  /* the first visible row or line; drawing clamps it */
	long height; /* the height of the scrolling area when it was last drawn */
};

/* Returns false if the terminal type is unknown, or cannot position the cursor. */
bool screen_open(void);
void screen_close(void);

/* @report is NULL until the first interval ends. The table must already be sorted. */
void screen_draw(struct screen *screen, const struct report *report,
		 const struct owner_table *table);

#endif /* LAWS_TOP_SCREEN_H */
