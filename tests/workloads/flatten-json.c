// SPDX-License-Identifier: GPL-2.0-only
/*
 * flatten-json < JSON
 *
 * Prints path_to_key=value for each value, since jq takes seconds to start under emulation.
 * An array element is named by its "code", or else its "name", or else its index. Each array also
 * gives path_length=COUNT, so that an empty array can be told from a missing one.
 */
#include <err.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>

static void flatten(const char *path, struct json_object *value);

static void descend(const char *path, const char *key, struct json_object *value)
{
	char *longer;

	if (asprintf(&longer, "%s%s%s", path, *path ? "_" : "", key) < 0)
		errx(1, "out of memory");
	flatten(longer, value);
	free(longer);
}

static void flatten(const char *path, struct json_object *value)
{
	if (json_object_is_type(value, json_type_object)) {
		json_object_object_foreach(value, key, child)
			descend(path, key, child);
	} else if (json_object_is_type(value, json_type_array)) {
		printf("%s_length=%zu\n", path, json_object_array_length(value));
		for (size_t i = 0; i < json_object_array_length(value); i++) {
			struct json_object *row = json_object_array_get_idx(value, i);
			struct json_object *label = json_object_object_get(row, "code") ?:
							    json_object_object_get(row, "name");
			char index[24];

			snprintf(index, sizeof(index), "%zu", i);
			descend(path, label ? json_object_get_string(label) : index, row);
		}
	} else {
		printf("%s=%s\n", path, value ? json_object_get_string(value) : "null");
	}
}

int main(void)
{
	struct json_object *root = json_object_from_fd(0);

	if (!root)
		errx(1, "the input is not JSON");
	flatten("", root);
	json_object_put(root);
	return 0;
}
