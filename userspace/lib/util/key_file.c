// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "util/key_file.h"
#include "util/plain_text.h"

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

char *unquote(char *text)
{
	char *close;

	text = trim(text);
	close = is_quote(*text) ? strchr(text + 1, *text) : NULL;
	if (!close || close[1])
		return text;
	*close = '\0';
	return trim(text + 1);
}

/* A # starts a comment if it follows a blank, unless it is quoted or a number, as in "card #2". */
static void cut_comment(char *value)
{
	char *c = value + strspn(value, " ");

	if (is_quote(*c))
		c = strchr(c + 1, *c) ?: c;
	for (c = strchr(c, '#'); c; c = strchr(c + 1, '#')) {
		if ((c == value || c[-1] == ' ') && !isdigit((unsigned char)c[1])) {
			*c = '\0';
			return;
		}
	}
}

bool key_file_next(char **text, struct key_line *line)
{
	while (*text) {
		char *rest = trim(strsep(text, "\n"));

		line->number++;
		if (!*rest || strchr("#;", *rest) || !strncmp(rest, "//", 2))
			continue;
		line->key = unquote(strsep(&rest, "=:"));
		if (rest)
			cut_comment(rest);
		line->value = rest ? unquote(rest) : NULL;
		return true;
	}
	return false;
}
