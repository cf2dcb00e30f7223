/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_PREDICT_H
#define LAWS_OFFLOADS_PREDICT_H

/* Makes the list of predictions from the measurements. */
#include "offloads/prediction.h"

/* @m and @what_if must outlive the predictions. */
void predictions_make(struct predictions *p, const struct measurements *m,
		      const struct what_if *what_if);
void predictions_free(struct predictions *p);

/* For predictions_make(). @measured has the host's ratios, with no NIC. */
struct prediction predict_rdma(struct predictions *p, struct ratios measured);

/* Only the likely benefit of predictions_nic(), which is much quicker. */
double predict_nic_benefit(const struct measurements *m, const struct what_if *what_if);

#endif /* LAWS_OFFLOADS_PREDICT_H */
