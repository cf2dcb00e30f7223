// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "util/escape.h"
#include "util/format.h"
#include "util/json.h"

void add_number(struct json_object *to, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.12g", value + 0.0);
	json_object_object_add(
		to, key, isfinite(value) ? must(json_object_new_double_s(value, text)) : NULL);
}

void add_with_range(struct json_object *to, const char *key, double value, double low, double high)
{
	add_number(to, key, value);
	add_number(to, format_text("%s_low", key).text, low);
	add_number(to, format_text("%s_high", key).text, high);
}

void add_count(struct json_object *to, const char *key, uint64_t value, bool known)
{
	json_object_object_add(to, key, known ? must(json_object_new_uint64(value)) : NULL);
}

void add_text(struct json_object *to, const char *key, const char *text)
{
	char *safe = text ? escape(text, true) : NULL;

	json_object_object_add(to, key, safe ? must(json_object_new_string(safe)) : NULL);
	free(safe);
}

static struct json_object *add_child(struct json_object *to, const char *key,
				     struct json_object *child)
{
	json_object_object_add(to, key, must(child));
	return child;
}

struct json_object *add_row(struct json_object *array)
{
	struct json_object *row = must(json_object_new_object());

	json_object_array_add(array, row);
	return row;
}

struct json_object *group_of(struct json_object *parent, const char *key)
{
	return json_object_object_get(parent, key) ?:
						     add_child(parent, key, json_object_new_object());
}

struct json_object *document_new(const char *kind)
{
	struct json_object *root = must(json_object_new_object());

	if (kind)
		add_text(root, "kind", kind);
	add_count(root, "schema", DOCUMENT_SCHEMA, true);
	return root;
}

void add_flag(struct json_object *to, const char *key, bool value)
{
	add_child(to, key, json_object_new_boolean(value));
}

struct json_object *add_list(struct json_object *to, const char *key)
{
	return add_child(to, key, json_object_new_array());
}

const char *document_to_string(struct json_object *root, bool one_line)
{
	int layout = one_line ? 0 : JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;

	return must((void *)json_object_to_json_string_ext(
		root, layout | JSON_C_TO_STRING_NOSLASHESCAPE));
}

void document_print_and_free(FILE *out, struct json_object *root, bool one_line)
{
	fprintf(out, "%s\n", document_to_string(root, one_line));
	json_object_put(root);
}
