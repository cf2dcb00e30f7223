/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_JSON_JSON_H
#define LAWS_OUTPUT_JSON_JSON_H

/* What the JSON presenters share. */
#include <json-c/json.h>

#include "output/output.h"

/* These write null for what is unknown. */
void add_number(struct json_object *to, const char *key, double value);
void add_count(struct json_object *to, const char *key, uint64_t value, bool known);
void add_text(struct json_object *to, const char *key, const char *text);
void add_sizes(struct json_object *to, const char *key, const uint64_t sizes[LAWS_SIZES]);

/* These return the new object. */
struct json_object *add_child(struct json_object *to, const char *key, struct json_object *child);
struct json_object *add_row(struct json_object *array);

/* The object under a key, which is added if need be. */
struct json_object *group_of(struct json_object *parent, const char *key);

struct json_object *json_begin(void);
void add_warnings(struct json_object *to, const struct warnings *warnings);
void add_settings(struct json_object *to, const struct change_profile *profile);

/* A report's keys, with those that say what it is of. */
void add_subject(struct json_object *to, const struct report *report);

void json_add_recording(struct json_object *to, const struct report *report);
void json_add_samples(struct json_object *root, const struct report *report);
void json_add_offer(struct json_object *row, const struct offer *offer,
		    const struct report *report);
void json_add_rdma(struct json_object *root, const struct report *report);

#endif /* LAWS_OUTPUT_JSON_JSON_H */
