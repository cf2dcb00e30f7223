// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/escape.h"

/* Excludes C1 controls, surrogates, line separators and bidirectional controls. */
static bool is_printable(uint32_t code)
{
	return code >= 0xa0 && code <= 0x10ffff && !(code >= 0xd800 && code <= 0xdfff) &&
	       !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069);
}

/*
 * Returns the length of the printable multi-byte UTF-8 character at @text, or 0. mbrtowc() would
 * depend on the locale, and JSON and HTML are UTF-8 in every locale.
 */
static size_t character_length(const unsigned char *text)
{
	static const uint32_t min_code[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
	uint32_t code = *text & (0x7f >> length);

	if (*text < 0xc0 || *text >= 0xf8)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= min_code[length] && is_printable(code) ? length : 0;
}

char *escape(const char *text, bool utf8)
{
	const unsigned char *from = (const unsigned char *)text;
	char *copy = must(calloc(strlen(text) + 1, 4));
	char *to = copy;

	while (*from) {
		size_t length = *from >= ' ' && *from <= '~';

		if (!length && utf8)
			length = character_length(from);
		if (length)
			to = mempcpy(to, from, length);
		else
			to += snprintf(to, 5, "\\x%02x", *from);
		from += length ?: 1;
	}
	return copy;
}

void print_markup_text(FILE *out, const char *text)
{
	char *safe = escape(text, true);

	for (const char *c = safe; *c; c++)
		fprintf(out, strchr("<>&\"'", *c) ? "&#%d;" : "%c", *c);
	free(safe);
}

void print_wrapped(FILE *out, const char *lead, const char *text, size_t width, bool utf8)
{
	char *safe = escape(text, utf8), *rest = safe, *word;
	size_t indent = strlen(lead), column = indent;

	fputs(lead, out);
	while ((word = strsep(&rest, " "))) {
		if (column > indent && column + 1 + strlen(word) > width) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		}
		column += fprintf(out, "%s%s", column > indent ? " " : "", word);
	}
	fputc('\n', out);
	free(safe);
}
