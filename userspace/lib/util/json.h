/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_JSON_H
#define LAWS_UTIL_JSON_H

/* Helpers for writing JSON with json-c. Text is escaped, and an unknown value becomes null. */
#include <json-c/json.h>
#include <stdio.h>

#include "util/base.h"

/* This increases only when a key is removed or changes its meaning. */
#define DOCUMENT_SCHEMA 1

void add_number(struct json_object *to, const char *key, double value);
void add_count(struct json_object *to, const char *key, uint64_t value, bool known);
void add_text(struct json_object *to, const char *key, const char *text);
void add_flag(struct json_object *to, const char *key, bool value);

/* Adds @value under @key, and its range under the same key with "_low" and "_high". */
void add_with_range(struct json_object *to, const char *key, double value, double low, double high);

/* These return the object or array that they add. */
struct json_object *add_list(struct json_object *to, const char *key);
struct json_object *add_row(struct json_object *array);

/* Returns the object under @key, and adds an empty one first if there is none. */
struct json_object *group_of(struct json_object *parent, const char *key);

/* Returns a top-level object that has a "schema" and, unless @kind is NULL, a "kind". */
struct json_object *document_new(const char *kind);

/* The string belongs to @root. */
const char *document_to_string(struct json_object *root, bool one_line);
void document_print_and_free(FILE *out, struct json_object *root, bool one_line);

#endif /* LAWS_UTIL_JSON_H */
