/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_PRINT_H
#define LAWS_DOCTOR_PRINT_H

/* Prints the result of laws doctor. */
#include <stdio.h>

#include "laws/doctor/diagnosis.h"
#include "output/style.h"

void diagnosis_print_text(FILE *out, const struct diagnosis *diagnosis, struct style style);
void diagnosis_print_json(FILE *out, const struct diagnosis *diagnosis);

#endif /* LAWS_DOCTOR_PRINT_H */
