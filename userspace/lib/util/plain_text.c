// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "util/plain_text.h"

/* The first match wins. No replacement is longer than what it replaces. */
/* clang-format off */
static const struct replacement {
	const char *from, *to;
} replacements[] = {
	{ "\r\n", "\n" }, { "\r", "\n" }, { "\f", "\n" }, { "\u2028", "\n" }, { "\u2029", "\n" },
	/* The tab, and the spaces of other widths. */
	{ "\t", " " }, { "\u00a0", " " }, { "\u2002", " " }, { "\u2003", " " }, { "\u2007", " " },
	{ "\u2009", " " }, { "\u202f", " " }, { "\u3000", " " },
	/* The byte order mark, the soft hyphen, and the marks that have no width. */
	{ "\ufeff", "" }, { "\u00ad", "" }, { "\u200b", "" }, { "\u200e", "" }, { "\u200f", "" },
	{ "\u2060", "" },
	{ "‘", "'" }, { "’", "'" }, { "“", "\"" }, { "”", "\"" }, { "„", "\"" },
	{ "‐", "-" }, { "‑", "-" }, { "–", "-" }, { "—", "-" }, { "−", "-" },
};
/* clang-format on */

char *plain_text(const char *text)
{
	char *plain = must(malloc(strlen(text) + 1)), *out = plain;

	while (*text) {
		/* Printable ASCII is never replaced, and is nearly all of a large file. */
		size_t candidates = *text >= ' ' && *text <= '~' ? 0 : ARRAY_SIZE(replacements);
		const struct replacement *found = FIND(r, replacements, candidates,
						       !strncmp(text, r->from, strlen(r->from)));

		if (found) {
			out = stpcpy(out, found->to);
			text += strlen(found->from);
		} else {
			*out++ = *text++;
		}
	}
	*out = '\0';
	return plain;
}

/* Returns the length of the UTF-8 in @out, or SIZE_MAX if the input is not valid. */
static size_t from_utf16(const void *bytes, size_t size, char *out, size_t room)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	char *in = (char *)bytes, *end = out;
	bool converted;

	if ((intptr_t)converter == -1)
		return SIZE_MAX;
	converted = iconv(converter, &in, &size, &end, &room) != SIZE_MAX;
	iconv_close(converter);
	return converted ? (size_t)(end - out) : SIZE_MAX;
}

char *plain_file_text(const void *bytes, size_t size)
{
	char *text = must(calloc(2 * size + 1, 1)), *plain;

	if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2)))
		size = from_utf16(bytes, size, text, 2 * size);
	else
		memcpy(text, bytes, size);
	plain = strlen(text) == size ? plain_text(text) : NULL;
	free(text);
	return plain;
}

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(" \n", text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \n");
}

bool names_match(const char *typed, const char *name)
{
	for (;; typed++, name++) {
		typed += strspn(typed, " \t-_");
		name += strspn(name, " -_");
		if (tolower((unsigned char)*typed) != tolower((unsigned char)*name) || !*name)
			return !*typed && !*name;
	}
}
