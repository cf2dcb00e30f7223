// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "store/codec.h"

static void put_number(FILE *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		putc_unlocked((int)(value & 0x7f) | 0x80, out);
	putc_unlocked((int)value, out);
}

static const char *text_of(const char *element, struct text text)
{
	if (!element)
		return "";
	return text.size ? element + text.offset : *(char *const *)(element + text.offset);
}

/* Nothing is written of an element until its first change. */
struct writer {
	FILE *out;
	size_t place, next; /* this element's index, and the one after the last that was written */
	unsigned int id;
	bool begun;
};

static void begin_element(struct writer *w)
{
	if (!w->begun)
		put_number(w->out, w->place - w->next + 1);
	w->begun = true;
	w->next = w->place + 1;
}

static void put_field(struct writer *w, const struct field *field, const char *old, const char *new)
{
	for (unsigned int i = 0; i < field->count; i++) {
		size_t at = field->offset + i * field->size;
		uint64_t step = load_number(new + at, field->size) -
				(old ? load_number(old + at, field->size) : 0);

		if (!step)
			continue;
		begin_element(w);
		put_number(w->out, (field->id + i - w->id) * 2ULL);
		put_number(w->out, step << 1 ^ (0 - (step >> 63)));
		w->id = field->id + i;
	}
}

static void put_element(struct writer *w, const struct section *section, const char *old,
			const char *new)
{
	w->id = 0;
	w->begun = false;
	if (!old)
		begin_element(w);
	for (size_t i = 0; i < section->nr_texts; i++) {
		const char *text = text_of(new, section->texts[i]);

		if (!strcmp(text, text_of(old, section->texts[i])))
			continue;
		begin_element(w);
		put_number(w->out, 2 * i + 1);
		put_number(w->out, strlen(text));
		fputs(text, w->out);
	}
	for (const struct field *field = section->fields; field->id; field++)
		put_field(w, field, old, new);
	if (w->begun)
		put_number(w->out, 0);
}

/* Rows are matched by id, since any of them can go. Other elements are matched by place. */
static bool is_same(const struct section *section, const char *old, const char *new)
{
	return section != row_sections ||
	       ((const struct row_sample *)old)->id == ((const struct row_sample *)new)->id;
}

static void put_section(FILE *out, const struct section *section, const struct snapshot *old,
			const struct snapshot *new)
{
	size_t nr_old, nr_new, kept = 0, next = 0, size = section->size;
	const char *from = section_elements(section, old, &nr_old);
	const char *to = section_elements(section, new, &nr_new);
	const char **earlier = must(calloc(nr_new + 1, sizeof(*earlier)));
	struct writer w = { out };

	put_number(out, section->id);
	for (size_t i = 0; i < nr_old; i++) {
		if (kept < nr_new && is_same(section, from + i * size, to + kept * size)) {
			earlier[kept++] = from + i * size;
		} else {
			put_number(out, i - next + 1);
			next = i + 1;
		}
	}
	put_number(out, 0);
	for (; w.place < nr_new; w.place++)
		put_element(&w, section, earlier[w.place], to + w.place * size);
	put_number(out, 0);
	free(earlier);
}

void encode_changes(FILE *out, const struct section *sections, const struct snapshot *old,
		    const struct snapshot *new)
{
	for (; sections->id; sections++)
		put_section(out, sections, old, new);
}
