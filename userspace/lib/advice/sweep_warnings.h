/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_SWEEP_WARNINGS_H
#define LAWS_ADVICE_SWEEP_WARNINGS_H

/* The warnings of "laws model". */
#include "advice/warning.h"
#include "model/sweep.h"

void warn_about_sweep(struct warnings *w, const struct sweep *sweep);

#endif /* LAWS_ADVICE_SWEEP_WARNINGS_H */
