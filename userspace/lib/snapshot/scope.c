// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot/scope.h"

#define BLANKS " \t\r\n"

/* Reads one whole number, and moves @text past it and the blanks around it. */
static bool take_number(const char **text, unsigned long *nr)
{
	char *end;

	*text += strspn(*text, BLANKS);
	if (!isdigit((unsigned char)**text))
		return false;
	*nr = strtoul(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return true;
}

const char *parse_cpu_list(const char *text, struct cpu_list *list)
{
	static const char malformed[] = "it is not a list of CPUs; write one as 0-3,8";
	unsigned long first, last;

	*list = (struct cpu_list){ .given = true };
	do {
		if (!take_number(&text, &first))
			return malformed;
		last = first;
		if (*text == '-' && (text++, !take_number(&text, &last) || last < first))
			return malformed;
		if (last >= MAX_CPUS)
			return "it is out of range; CPUs are numbered from 0 to 8191";
		while (first <= last)
			list->has[first++] = true;
		text += *text == ',';
	} while (*text);
	return NULL;
}

const char *parse_pids(const char *text, struct scope *scope)
{
	unsigned long pid;

	do {
		if (!take_number(&text, &pid) || !pid || pid > INT32_MAX)
			return "it is not a list of process ids; write one as 812 or 812,813";
		if (scope->nr_pids == MAX_PIDS)
			return "it has more than 256 processes; use --cgroup";
		scope->pids[scope->nr_pids++] = (uint32_t)pid;
		text += *text == ',';
	} while (*text);
	return NULL;
}
