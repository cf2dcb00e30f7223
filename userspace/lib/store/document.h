/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_DOCUMENT_H
#define LAWS_STORE_DOCUMENT_H

/*
 * Reading a file that document_new() began. The first fault is kept and later calls return
 * harmless values, so a reader checks once, at the end. Unknown keys are passed over.
 */
#include <json-c/json.h>

#include "util/base.h"

struct document_kind {
	const char *name;
	const char *maker; /* the command that writes one */
	size_t max_bytes;
	const struct document_kind *other; /* that would do as well, or NULL */
};

struct document {
	const struct document_kind *kind; /* the one that it turned out to be */
	const char *path;
	struct json_object *root;
	struct error *error;
	enum status status;
};

void document_open(struct document *document, const struct document_kind *kind, const char *path,
		   struct error *error);
enum status document_close(struct document *document);

void document_reject(struct document *document, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* @value itself, which @name stands for in a message. It must lie from @least to @most. */
double document_value(struct document *document, struct json_object *value, const char *name,
		      double least, double most);

/* The member @key of @object. */
double document_number(struct document *document, struct json_object *object, const char *key,
		       double least, double most);
bool document_flag(struct document *document, struct json_object *object, const char *key);
const char *document_text(struct document *document, struct json_object *object, const char *key);

/* Returns the length, or 0 after a fault. */
size_t document_list(struct document *document, struct json_object *object, const char *key,
		     size_t least, size_t most, struct json_object **list);

#endif /* LAWS_STORE_DOCUMENT_H */
