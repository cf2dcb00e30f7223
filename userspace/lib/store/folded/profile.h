/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FOLDED_PROFILE_H
#define LAWS_STORE_FOLDED_PROFILE_H

#include "store/folded/folded.h"

/* Like folded_parse(), for plain text. @error gets only the reason, without the file's name. */
enum status folded_parse_text(const char *text, struct folded_profile *profile,
			      struct error *error);

#endif /* LAWS_STORE_FOLDED_PROFILE_H */
