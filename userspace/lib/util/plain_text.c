// SPDX-License-Identifier: GPL-2.0-only
/* This decodes by hand, because iconv() needs modules that small systems leave out. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/plain_text.h"

#define INVALID UINT32_MAX
#define MAX_GROWTH 3 /* the bytes of UTF-8 that one byte of input can become */

struct input {
	const unsigned char *next, *end;
	bool big_endian;
};

typedef uint32_t decode_fn(struct input *in);

static bool is_surrogate(uint32_t c)
{
	return c >= 0xd800 && c <= 0xdfff;
}

static uint32_t decode_utf8(struct input *in)
{
	static const uint32_t min[] = { 0, 0x80, 0x800, 0x10000 };
	uint32_t c = *in->next++;
	int more = (c >= 0xc0) + (c >= 0xe0) + (c >= 0xf0);

	if (c < 0x80)
		return c;
	if (!more || c > 0xf4)
		return INVALID;
	c &= 0x3fU >> more;
	for (int i = 0; i < more; i++) {
		if (in->next == in->end || (*in->next & 0xc0) != 0x80)
			return INVALID;
		c = c << 6 | (*in->next++ & 0x3f);
	}
	return c < min[more] || c > 0x10ffff || is_surrogate(c) ? INVALID : c;
}

static uint32_t next_utf16_unit(struct input *in)
{
	const unsigned char *unit = in->next;

	if (in->end - unit < 2)
		return INVALID;
	in->next += 2;
	return (uint32_t)unit[!in->big_endian] << 8 | unit[in->big_endian];
}

static uint32_t decode_utf16(struct input *in)
{
	uint32_t high = next_utf16_unit(in), low;

	if (!is_surrogate(high))
		return high;
	low = next_utf16_unit(in);
	if (high >= 0xdc00 || low < 0xdc00 || !is_surrogate(low))
		return INVALID;
	return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static uint32_t decode_windows_1252(struct input *in)
{
	static const uint16_t from_0x80[] = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
	uint32_t c = *in->next++;

	return c >= 0x80 && c < 0xa0 ? from_0x80[c - 0x80] : c;
}

/* Returns the character that @c stands for, or 0 if it should be left out. */
static uint32_t plain_character(uint32_t c)
{
	static const struct {
		uint32_t first, last, plain;
	} ranges[] = {
		{ '\t', '\t', ' ' },	 { '\v', '\r', '\n' },	   { 0x85, 0x85, '\n' },
		{ 0xa0, 0xa0, ' ' },	 { 0xad, 0xad, 0 },	   { 0x2000, 0x200a, ' ' },
		{ 0x200b, 0x200f, 0 },	 { 0x2010, 0x2015, '-' },  { 0x2018, 0x201b, '\'' },
		{ 0x201c, 0x201f, '"' }, { 0x2028, 0x2029, '\n' }, { 0x202a, 0x202e, 0 },
		{ 0x202f, 0x202f, ' ' }, { 0x2060, 0x2069, 0 },	   { 0x2212, 0x2212, '-' },
		{ 0x3000, 0x3000, ' ' }, { 0xfeff, 0xfeff, 0 },
	};
	const typeof(*ranges) *range = FIND(r, ranges, ARRAY_SIZE(ranges),
					    c >= r->first && c <= r->last);

	if (c >= 0xff01 && c <= 0xff5e) /* the full-width forms of ASCII */
		return c - 0xff01 + '!';
	return range ? range->plain : c;
}

static char *put_utf8(char *out, uint32_t c)
{
	static const unsigned char lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);

	*out++ = (char)(lead[more] | c >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (c >> 6 * more & 0x3f));
	return out;
}

static bool convert(struct input in, decode_fn *decode, char *out)
{
	for (uint32_t c, previous = 0; in.next < in.end; previous = c) {
		c = decode(&in);
		if (!c || c == INVALID)
			return false;
		if (plain_character(c) && !(previous == '\r' && c == '\n'))
			out = put_utf8(out, plain_character(c));
	}
	*out = '\0';
	return true;
}

char *plain_text(const void *bytes, size_t size)
{
	struct input in = { bytes, (const unsigned char *)bytes + size };
	char *text = must(malloc(size * MAX_GROWTH + 1));
	bool is_text;

	/* UTF-16 starts with a byte order mark, or else nearly always with an ASCII character. */
	in.big_endian = size >= 2 && (!memcmp(bytes, "\xfe\xff", 2) || !in.next[0]);
	if (in.big_endian || (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !in.next[1])))
		is_text = convert(in, decode_utf16, text);
	else
		is_text = convert(in, decode_utf8, text) || convert(in, decode_windows_1252, text);
	if (is_text)
		return text;
	free(text);
	return NULL;
}

char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(" \t\r\n", text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t\r\n");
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
