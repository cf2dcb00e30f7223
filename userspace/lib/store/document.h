/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_DOCUMENT_H
#define LAWS_STORE_DOCUMENT_H

/*
 * Reads and validates a JSON file that has a "kind" and a "schema", such as a profile.
 * After the first error, the getters return harmless values and document_close() reports
 * that error, so a reader need check only once. Unknown keys are ignored.
 */
#include <json-c/json.h>

#include "util/base.h"

struct document_kind {
	const char *name;
	const char *command; /* the command that writes such a file */
	size_t max_bytes;
	const struct document_kind *other; /* another kind that is also accepted, or NULL */
};

struct document {
	const struct document_kind *kind; /* the kind that the file has */
	const char *path;
	struct json_object *root;
	struct error *error;
	enum status status;
};

void document_open(struct document *document, const struct document_kind *kind, const char *path,
		   struct error *error);
enum status document_close(struct document *document);

/* Records why the file is unusable, unless there is an earlier error. */
void document_reject(struct document *document, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* Returns @value, which must be a number from @min to @max. Errors call it @name. */
double document_value(struct document *document, struct json_object *value, const char *name,
		      double min, double max);

/* These return the member @key of @object. */
double document_number(struct document *document, struct json_object *object, const char *key,
		       double min, double max);
bool document_flag(struct document *document, struct json_object *object, const char *key);
const char *document_text(struct document *document, struct json_object *object, const char *key);

/* Sets @list to an array of @min to @max entries. Returns its length, or 0 after an error. */
size_t document_list(struct document *document, struct json_object *object, const char *key,
		     size_t min, size_t max, struct json_object **list);

#endif /* LAWS_STORE_DOCUMENT_H */
