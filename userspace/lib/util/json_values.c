// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "util/escape.h"
#include "output/json/json.h"

void add_number(struct json_object *to, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.12g", value + 0.0);
	json_object_object_add(
		to, key, isfinite(value) ? must(json_object_new_double_s(value, text)) : NULL);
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

struct json_object *add_child(struct json_object *to, const char *key, struct json_object *child)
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

void add_sizes(struct json_object *to, const char *key, const uint64_t sizes[LAWS_SIZES])
{
	struct json_object *array = sizes ? must(json_object_new_array()) : NULL;

	json_object_object_add(to, key, array);
	for (unsigned int i = 0; sizes && i < LAWS_SIZES; i++) {
		struct json_object *bucket;

		if (!sizes[i])
			continue;
		bucket = add_row(array);
		add_count(bucket, "min_bytes", (1ULL << i) / 2, true);
		add_count(bucket, "max_bytes", (1ULL << i) - 1, true);
		add_count(bucket, "count", sizes[i], true);
	}
}
