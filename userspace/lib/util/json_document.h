/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_JSON_DOCUMENT_H
#define LAWS_UTIL_JSON_DOCUMENT_H

/* A JSON object that says what it is: a "kind", and that kind's "schema". */
#include "output/json/json.h"

/* Rises only when a key goes away or changes its meaning. */
#define DOCUMENT_SCHEMA 1

struct json_object *document_new(const char *kind);
void document_print_and_free(FILE *out, struct json_object *root, bool one_line);

void add_flag(struct json_object *to, const char *key, bool value);
struct json_object *add_list(struct json_object *to, const char *key);

#endif /* LAWS_UTIL_JSON_DOCUMENT_H */
