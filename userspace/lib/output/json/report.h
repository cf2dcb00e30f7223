/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_JSON_REPORT_H
#define LAWS_OUTPUT_JSON_REPORT_H

/* The parts of a report in JSON. Single values come from the table of fields. */
#include "advice/report.h"
#include "util/json.h"

/* Adds a whole report, with the keys that say which host and scope it is about. */
void json_add_report(struct json_object *to, const struct report *report);

void json_add_recording(struct json_object *to, const struct report *r);
void json_add_samples(struct json_object *to, const struct report *report);
void json_add_predictions(struct json_object *to, const struct predictions *p);
void json_add_rdma(struct json_object *to, const struct measurements *m);

/* Adds "decision", "free_steps" and "cards". */
void json_add_decision(struct json_object *to, const struct decision *decision,
		       const struct predictions *p, const char *message);
void json_add_remedy(struct json_object *to, const struct effect *effect);
void json_add_gain(struct json_object *to, const struct prediction *change);

/* Adds what the model says about one NIC. */
void json_add_result(struct json_object *to, struct ratios ratios, struct laws_result result);

/* Adds a histogram of sizes, or null if @sizes is NULL. */
void json_add_sizes(struct json_object *to, const char *key, const uint64_t sizes[LAWS_SIZES]);

/* Adds the names in a @set, which has a bit for each row of the catalogue. */
void json_add_offload_names(struct json_object *to, const char *key, uint64_t set);

#endif /* LAWS_OUTPUT_JSON_REPORT_H */
