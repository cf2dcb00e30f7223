// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "offloads/rules.h"
#include "util/key_file.h"
#include "util/plain_text.h"

const struct offload_rule catalogue[] = {
#define OFFLOAD(name, title, flags) { #name, title, rule_##name, &remedy_##name, flags },
#include "offloads/catalogue.def"
	{},
};

const struct offload_rule *catalogue_find(const char *name)
{
	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if (names_match(name, rule->name) || names_match(name, rule->title))
			return rule;
	return NULL;
}

const char *catalogue_next_name(char **list)
{
	while (*list) {
		char *name = *list + strspn(*list, " ["), *end = name + strcspn(name, ",;]");
		char *blank = memchr(name, ' ', end - name),
		     *whole = must(strndup(name, end - name));

		/* A blank is part of a name in "big tcp", but separates two in "tso gro". */
		if (blank && !catalogue_find(unquote(whole)))
			end = blank;
		free(whole);
		*list = *end ? end + 1 : NULL;
		*end = '\0';
		if (*name)
			return unquote(name);
	}
	return NULL;
}

const char *requirement_name(enum requirement requirement)
{
	static const char *const names[] = { "setting", "network", "application", "purchase" };

	return names[requirement];
}

const char *applicability_name(enum applicability applicability)
{
	static const char *const names[] = { "open", "in_place", "no_use", "unknown" };

	return names[applicability];
}
