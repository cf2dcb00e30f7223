// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/format.h"
#include "util/json.h"
#include "store/document.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void document_reject(struct document *document, const char *fmt, ...)
{
	char reason[200];

	if (document->status)
		return;
	FORMAT_ARGS(reason, sizeof(reason), fmt);
	document->status = fail(document->error, STATUS_FAILED,
				"cannot use %.300s: %s; create a valid file with '%s'",
				document->path, reason, document->kind->command);
	if (document->kind->other)
		APPEND(document->error->message, " or '%s'", document->kind->other->command);
}

static void parse(struct document *document, const char *text, size_t size)
{
	struct json_tokener *tokener = must(json_tokener_new());
	size_t skip = strncmp(text, BYTE_ORDER_MARK, 3) ? 0 : 3, line = 1, end;
	enum json_tokener_error problem;

	document->root = json_tokener_parse_ex(tokener, text + skip, (int)(size - skip) + 1);
	problem = json_tokener_get_error(tokener);
	end = skip + json_tokener_get_parse_end(tokener);
	for (size_t i = 0; i < end && i < size; i++)
		line += text[i] == '\n';
	if (memchr(text, '\0', size))
		document_reject(document, "it is not UTF-8 text");
	else if (problem)
		document_reject(document, "line %zu is not valid JSON (%s)", line,
				json_tokener_error_desc(problem));
	else if (end < size)
		document_reject(document, "there is extra text after the JSON, at line %zu", line);
	json_tokener_free(tokener);
}

static void load(struct document *document)
{
	size_t max = document->kind->max_bytes, size;
	FILE *file = fopen(document->path, "re");
	char *text;

	if (!file) {
		document_reject(document, "%m");
		return;
	}
	text = must(calloc(max + 2, 1));
	size = fread(text, 1, max + 1, file);
	if (ferror(file))
		document_reject(document, "%m");
	else if (size > max)
		document_reject(document, "it is larger than %s", format_size((double)max).text);
	else if (!size)
		document_reject(document, "it is empty");
	else
		parse(document, text, size);
	free(text);
	fclose(file);
}

void document_open(struct document *document, const struct document_kind *kind, const char *path,
		   struct error *error)
{
	const char *found;
	double schema;

	*document = (struct document){ .kind = kind, .path = path, .error = error };
	load(document);
	found = document_text(document, document->root, "kind");
	if (kind->other && !strcmp(found, kind->other->name))
		document->kind = kind->other;
	else if (strcmp(found, kind->name) != 0)
		document_reject(document,
				"its kind is '%.60s', which is the wrong kind of file here", found);
	schema = document_number(document, document->root, "schema", 1, 1e9);
	if (schema != DOCUMENT_SCHEMA)
		document_reject(document, "its schema is %g, but this release reads only schema %d",
				schema, DOCUMENT_SCHEMA);
}

enum status document_close(struct document *document)
{
	json_object_put(document->root);
	return document->status;
}

double document_value(struct document *document, struct json_object *value, const char *name,
		      double min, double max)
{
	bool numeric = json_object_is_type(value, json_type_int) ||
		       json_object_is_type(value, json_type_double);
	double number = numeric ? json_object_get_double(value) : NAN;

	if (number >= min && number <= max)
		return number;
	document_reject(document, "\"%s\" is %.40s, but must be a number from %g to %g", name,
			value ? json_object_to_json_string(value) : "missing", min, max);
	return min;
}

double document_number(struct document *document, struct json_object *object, const char *key,
		       double min, double max)
{
	return document_value(document, json_object_object_get(object, key), key, min, max);
}

static struct json_object *typed_member(struct document *document, struct json_object *object,
					const char *key, enum json_type type, const char *type_name)
{
	struct json_object *value = json_object_object_get(object, key);

	if (json_object_is_type(value, type))
		return value;
	document_reject(document, "\"%s\" is missing, or is not %s", key, type_name);
	return NULL;
}

bool document_flag(struct document *document, struct json_object *object, const char *key)
{
	return json_object_get_boolean(
		typed_member(document, object, key, json_type_boolean, "true or false"));
}

const char *document_text(struct document *document, struct json_object *object, const char *key)
{
	return json_object_get_string(typed_member(document, object, key, json_type_string, "a string")) ?:
		       "";
}

size_t document_list(struct document *document, struct json_object *object, const char *key,
		     size_t min, size_t max, struct json_object **list)
{
	size_t length;

	*list = typed_member(document, object, key, json_type_array, "a list");
	length = *list ? json_object_array_length(*list) : 0;
	if (length < min || length > max)
		document_reject(document, "\"%s\" has %zu entries, but must have from %zu to %zu",
				key, length, min, max);
	return document->status ? 0 : length;
}
