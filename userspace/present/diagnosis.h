/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_PRESENT_DIAGNOSIS_H
#define LAWS_PRESENT_DIAGNOSIS_H

#include "model/diagnosis.h"
#include "present/present.h"

void text_diagnosis(FILE *out, const struct diagnosis *diagnosis, struct style style);
void json_diagnosis(FILE *out, const struct diagnosis *diagnosis);

#endif /* LAWS_PRESENT_DIAGNOSIS_H */
