/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_JSON_WARNINGS_H
#define LAWS_OUTPUT_JSON_WARNINGS_H

#include "advice/warning.h"
#include "util/json.h"

/* Adds the list "warnings". */
void json_add_warnings(struct json_object *to, const struct warnings *warnings);

#endif /* LAWS_OUTPUT_JSON_WARNINGS_H */
