// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "laws/doctor/diagnosis.h"
#include "util/escape.h"
#include "util/json.h"

static void add_check(struct json_object *to, const struct check *check)
{
	struct json_object *commands;

	add_text(to, "name", check->name);
	add_text(to, "status", check_status_names[check->status]);
	add_text(to, "code", check->code);
	add_text(to, "message", check->message);
	add_text(to, "cure", check->code ? check->fix : NULL);
	commands = add_list(to, "commands");
	for (size_t i = 0; i < check->nr_commands; i++) {
		char *safe = escape(check->commands[i], true);

		json_object_array_add(commands, must(json_object_new_string(safe)));
		free(safe);
	}
}

struct json_object *diagnosis_to_json(const struct diagnosis *d)
{
	struct json_object *root = document_new(NULL), *checks;

	add_text(root, "host", d->facts->host);
	add_text(root, "kernel", d->facts->release);
	add_text(root, "version", LAWS_VERSION);
	add_flag(root, "can_measure", !d->facts->watch_status);
	checks = add_list(root, "checks");
	for (enum check_id i = 0; i < NR_CHECKS; i++)
		add_check(add_row(checks), &d->checks[i]);
	return root;
}
