/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_PRINT_H
#define LAWS_DOCTOR_PRINT_H

#include "laws/doctor/diagnosis.h"
#include "output/output.h"

void text_diagnosis(FILE *out, const struct diagnosis *diagnosis, struct style style);
void json_diagnosis(FILE *out, const struct diagnosis *diagnosis);

#endif /* LAWS_DOCTOR_PRINT_H */
