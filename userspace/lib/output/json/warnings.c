// SPDX-License-Identifier: GPL-2.0-only
#include "output/json/warnings.h"

void json_add_warnings(struct json_object *to, const struct warnings *warnings)
{
	struct json_object *array = add_list(to, "warnings");

	for_each(warning, warnings->list, warnings->count) {
		struct json_object *row = add_row(array);

		add_text(row, "code", warning->code);
		add_text(row, "message", warning->message);
	}
}
