// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "store/codec.h"

static void write_number(FILE *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		putc_unlocked((int)(value & 0x7f) | 0x80, out);
	putc_unlocked((int)value, out);
}

static const char *text_of(const char *element, struct text_field text)
{
	if (!element)
		return "";
	return text.size ? element + text.offset : *(char *const *)(element + text.offset);
}

/* An element is written only if it is new or has changed. */
struct writer {
	FILE *out;
	size_t index, next; /* of this element, and of the one after the last one written */
	unsigned int id;    /* of the last field written */
	bool started;
};

static void begin_element(struct writer *w)
{
	if (!w->started)
		write_number(w->out, w->index - w->next + 1);
	w->started = true;
	w->next = w->index + 1;
}

static void write_field(struct writer *w, const struct field *field, const char *old,
			const char *new)
{
	for (unsigned int i = 0; i < field->count; i++) {
		size_t at = field->offset + i * field->size;
		uint64_t delta = field_load(new + at, field->size) -
				 (old ? field_load(old + at, field->size) : 0);

		if (!delta)
			continue;
		begin_element(w);
		write_number(w->out, (field->id + i - w->id) * 2ULL);
		write_number(w->out, delta << 1 ^ (0 - (delta >> 63)));
		w->id = field->id + i;
	}
}

static void write_element(struct writer *w, const struct section *section, const char *old,
			  const char *new)
{
	w->id = 0;
	w->started = false;
	if (!old)
		begin_element(w);
	for (size_t i = 0; i < section->nr_texts; i++) {
		const char *text = text_of(new, section->texts[i]);

		if (!strcmp(text, text_of(old, section->texts[i])))
			continue;
		begin_element(w);
		write_number(w->out, 2 * i + 1);
		write_number(w->out, strlen(text));
		fputs(text, w->out);
	}
	for (const struct field *field = section->fields; field->id; field++)
		write_field(w, field, old, new);
	if (w->started)
		write_number(w->out, 0);
}

/* Rows are matched by id, because any row can be removed. Other elements are matched by index. */
static bool is_same_element(const struct section *section, const char *old, const char *new)
{
	return section != row_sections ||
	       ((const struct row_sample *)old)->id == ((const struct row_sample *)new)->id;
}

static void write_section(FILE *out, const struct section *section, const struct snapshot *old,
			  const struct snapshot *new)
{
	size_t nr_old, nr_new, kept = 0, next = 0, size = section->element_size;
	const char *from = section_elements(section, old, &nr_old);
	const char *to = section_elements(section, new, &nr_new);
	const char **earlier = must(calloc(nr_new + 1, sizeof(*earlier)));
	struct writer w = { out };

	write_number(out, section->id);
	for (size_t i = 0; i < nr_old; i++) {
		if (kept < nr_new && is_same_element(section, from + i * size, to + kept * size)) {
			earlier[kept++] = from + i * size;
		} else {
			write_number(out, i - next + 1);
			next = i + 1;
		}
	}
	write_number(out, 0);
	for (; w.index < nr_new; w.index++)
		write_element(&w, section, earlier[w.index], to + w.index * size);
	write_number(out, 0);
	free(earlier);
}

void codec_encode(FILE *out, const struct section *sections, const struct snapshot *old,
		  const struct snapshot *new)
{
	for (; sections->id; sections++)
		write_section(out, sections, old, new);
}
