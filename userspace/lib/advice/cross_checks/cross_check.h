/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_CROSS_CHECKS_CROSS_CHECK_H
#define LAWS_ADVICE_CROSS_CHECKS_CROSS_CHECK_H

/*
 * A cross-check compares two independent sources of one fact. A report believes one of them. If they
 * disagree, it gives a warning and makes a second opinion: the same report, believing the other
 * source. The decision stands only if the second opinion comes to the same answer.
 */
#include "advice/warning.h"
#include "offloads/prediction.h"

enum cross_check_id {
#define CROSS_CHECK(code) CHECK_##code,
#include "advice/cross_checks/cross_checks.def"
#undef CROSS_CHECK
	NR_CROSS_CHECKS
};

/* Complete sentences. Together they are the warning, and the reason if there is no decision. */
struct disagreement {
	char finding[300], next_step[300];
};

struct cross_check {
	/* Returns whether the sources disagree, and if they do, fills in the sentences. */
	bool (*find)(const struct predictions *p, struct disagreement *disagreement);

	/*
	 * Changes @m and its interval @in to what the other source says. Both are shallow copies of
	 * @original, so what they point to must not be changed. For an owner, it is called for the
	 * host and then for the owner. The breakdown and the predictions are made again afterwards.
	 */
	void (*believe_other)(struct measurements *m, struct interval *in,
			      const struct measurements *original);
};

#define CROSS_CHECK(code) extern const struct cross_check check_##code;
#include "advice/cross_checks/cross_checks.def"
#undef CROSS_CHECK

#endif /* LAWS_ADVICE_CROSS_CHECKS_CROSS_CHECK_H */
