// SPDX-License-Identifier: GPL-2.0-only
#include "util/json_document.h"

struct json_object *document_new(const char *kind)
{
	struct json_object *root = must(json_object_new_object());

	add_text(root, "kind", kind);
	add_count(root, "schema", DOCUMENT_SCHEMA, true);
	return root;
}

void document_print_and_free(FILE *out, struct json_object *root, bool one_line)
{
	int layout = one_line ? 0 : JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;

	fputs(must((void *)json_object_to_json_string_ext(root,
							  layout | JSON_C_TO_STRING_NOSLASHESCAPE)),
	      out);
	fputc('\n', out);
	json_object_put(root);
}

void add_flag(struct json_object *to, const char *key, bool value)
{
	add_child(to, key, json_object_new_boolean(value));
}

struct json_object *add_list(struct json_object *to, const char *key)
{
	return add_child(to, key, json_object_new_array());
}
