// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "laws/doctor/print.h"
#include "util/escape.h"
#include "util/json_document.h"

static void add_check(struct json_object *to, enum subject subject, const struct check *check)
{
	struct json_object *commands;

	add_text(to, "name", subject_names[subject]);
	add_text(to, "status", health_names[check->health]);
	add_text(to, "code", check->code);
	add_text(to, "message", check->message);
	add_text(to, "cure", check->code ? check->cure : NULL);
	commands = add_list(to, "commands");
	for (size_t i = 0; i < check->nr_commands; i++) {
		char *safe = escape(check->commands[i], true);

		json_object_array_add(commands, must(json_object_new_string(safe)));
		free(safe);
	}
}

void json_diagnosis(FILE *out, const struct diagnosis *d)
{
	struct json_object *root = json_begin(), *checks;

	add_text(root, "host", d->facts->host);
	add_text(root, "kernel", d->facts->release);
	add_text(root, "version", LAWS_VERSION);
	add_flag(root, "can_measure", !d->facts->watch);
	checks = add_list(root, "checks");
	for (enum subject i = 0; i < NR_SUBJECTS; i++)
		add_check(add_row(checks), i, &d->checks[i]);
	document_print_and_free(out, root, false);
}
