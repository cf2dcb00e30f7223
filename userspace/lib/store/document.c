// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/format.h"
#include "util/json.h"
#include "store/document.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void document_reject(struct document *document, const char *fmt, ...)
{
	char fault[200];
	va_list args;

	if (document->status)
		return;
	va_start(args, fmt);
	vsnprintf(fault, sizeof(fault), fmt, args);
	va_end(args);
	document->status = fail(document->error, STATUS_FAILED,
				"cannot use %.300s: %s; '%s' writes the file that is needed",
				document->path, fault, document->kind->maker);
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
		document_reject(document, "it is not text in UTF-8");
	else if (problem)
		document_reject(document, "line %zu is not JSON (%s)", line,
				json_tokener_error_desc(problem));
	else if (end < size)
		document_reject(document, "more follows the JSON, at line %zu", line);
	json_tokener_free(tokener);
}

static void load(struct document *document)
{
	size_t most = document->kind->max_bytes, size;
	FILE *file = fopen(document->path, "re");
	char *text;

	if (!file) {
		document_reject(document, "%s", strerror(errno));
		return;
	}
	text = must(calloc(most + 2, 1));
	size = fread(text, 1, most + 1, file);
	if (ferror(file))
		document_reject(document, "%s", strerror(errno));
	else if (size > most)
		document_reject(document, "it is larger than %s", format_size((double)most).text);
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
	else if (kind->other && strcmp(found, kind->name) != 0)
		document_reject(document, "its kind is '%.40s', not '%s' nor the '%s' of '%s'",
				found, kind->name, kind->other->name, kind->other->maker);
	else if (strcmp(found, kind->name) != 0)
		document_reject(document, "its kind is '%.60s', not '%s'", found, kind->name);
	schema = document_number(document, document->root, "schema", 1, 1e9);
	if (schema != DOCUMENT_SCHEMA)
		document_reject(document, "its schema is %g, and this release reads only %d",
				schema, DOCUMENT_SCHEMA);
}

enum status document_close(struct document *document)
{
	json_object_put(document->root);
	return document->status;
}

static struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key) :
							       NULL;
}

double document_value(struct document *document, struct json_object *value, const char *name,
		      double least, double most)
{
	bool numeric = json_object_is_type(value, json_type_int) ||
		       json_object_is_type(value, json_type_double);
	double number = numeric ? json_object_get_double(value) : NAN;

	if (number >= least && number <= most)
		return number;
	document_reject(document, "\"%s\" is %.40s, not a number from %g to %g", name,
			value ? json_object_to_json_string(value) : "missing", least, most);
	return least;
}

double document_number(struct document *document, struct json_object *object, const char *key,
		       double least, double most)
{
	return document_value(document, member(object, key), key, least, most);
}

static struct json_object *typed(struct document *document, struct json_object *object,
				 const char *key, enum json_type type, const char *words)
{
	struct json_object *value = member(object, key);

	if (json_object_is_type(value, type))
		return value;
	document_reject(document, "\"%s\" is missing, or is not %s", key, words);
	return NULL;
}

bool document_flag(struct document *document, struct json_object *object, const char *key)
{
	return json_object_get_boolean(
		typed(document, object, key, json_type_boolean, "true or false"));
}

const char *document_text(struct document *document, struct json_object *object, const char *key)
{
	return json_object_get_string(typed(document, object, key, json_type_string, "text")) ?: "";
}

size_t document_list(struct document *document, struct json_object *object, const char *key,
		     size_t least, size_t most, struct json_object **list)
{
	size_t length;

	*list = typed(document, object, key, json_type_array, "a list");
	length = *list ? json_object_array_length(*list) : 0;
	if (length < least || length > most)
		document_reject(document, "\"%s\" has %zu entries, not from %zu to %zu", key,
				length, least, most);
	return document->status ? 0 : length;
}
