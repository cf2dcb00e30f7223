// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "offloads/rules.h"

const struct offload_rule catalogue[] = {
#define OFFLOAD(name, title, validated) { #name, title, rule_##name, validated },
#include "offloads/catalogue.def"
	{},
};

static bool names_match(const char *typed, const char *name)
{
	for (;; typed++, name++) {
		typed += strspn(typed, " \t-_");
		name += strspn(name, " -_");
		if (tolower((unsigned char)*typed) != tolower((unsigned char)*name) || !*name)
			return !*typed && !*name;
	}
}

const struct offload_rule *catalogue_find(const char *name)
{
	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if (names_match(name, rule->name) || names_match(name, rule->title))
			return rule;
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
