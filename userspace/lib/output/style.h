/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_STYLE_H
#define LAWS_OUTPUT_STYLE_H

#include <stdbool.h>

/* What the terminal can show. */
struct style {
	bool utf8; /* if not, Greek letters are spelled out */
	bool color;
	bool verbose; /* show every detail, even if it takes more than one screen */
};

#endif /* LAWS_OUTPUT_STYLE_H */
