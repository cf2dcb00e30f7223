// SPDX-License-Identifier: GPL-2.0-only
/* Decodes untrusted bytes. Sections, texts and numbers with unknown ids are skipped. */
#include <stdlib.h>
#include <string.h>

#include "store/codec.h"

#define MAX_TEXT_LENGTH 16384

struct reader {
	const unsigned char *at, *end;
	bool damaged;
};

/* Reads an LEB128 number. After an error it returns 0, which terminates every list. */
static uint64_t read_number(struct reader *r)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; !r->damaged && r->at < r->end && shift < 64; shift += 7) {
		value |= (uint64_t)(*r->at & 0x7f) << shift;
		if (*r->at++ < 0x80)
			return value;
	}
	r->damaged = true;
	return 0;
}

static void read_text(struct reader *r, char *element, const struct text_field *text)
{
	uint64_t length = read_number(r);
	const char *from = (const char *)r->at;

	r->damaged |= length > (size_t)(r->end - r->at) || length > MAX_TEXT_LENGTH;
	if (r->damaged)
		return;
	r->at += length;
	if (text && text->size) {
		snprintf(element + text->offset, text->size, "%.*s", (int)length, from);
	} else if (text) {
		free(*(char **)(element + text->offset));
		*(char **)(element + text->offset) = must(strndup(from, length));
	}
}

static void add_delta(char *at, size_t size, uint64_t delta)
{
	uint64_t value = field_load(at, size) + (delta >> 1 ^ (0 - (delta & 1)));

	if (size == sizeof(bool))
		*(bool *)at = value;
	else if (size == sizeof(uint32_t))
		memcpy(at, &(uint32_t){ (uint32_t)value }, sizeof(uint32_t));
	else
		memcpy(at, &value, sizeof(value));
}

/* If @element is NULL, the element is skipped. */
static void read_element(struct reader *r, const struct section *section, char *element)
{
	const struct field *field = element ? section->fields : &(struct field){};
	uint64_t id = 0;

	for (uint64_t tag; (tag = read_number(r));) {
		uint64_t delta;

		if (tag & 1) {
			read_text(r, element,
				  element && tag / 2 < section->nr_texts ?
					  &section->texts[tag / 2] :
					  NULL);
			continue;
		}
		delta = read_number(r);
		id += tag / 2;
		while (field->id && id >= field->id + field->count)
			field++;
		if (element && field->id && id >= field->id)
			add_delta(element + field->offset + (id - field->id) * field->size,
				  field->size, delta);
	}
}

static char **text_pointer(const struct section *section, char *element)
{
	return section->nr_texts && !section->texts[0].size ?
		       (char **)(element + section->texts[0].offset) :
		       NULL;
}

static void read_removals(struct reader *r, const struct section *section,
			  struct snapshot *snapshot)
{
	size_t count, kept = 0, next = 0, size = section->element_size;
	char *array = section_elements(section, snapshot, &count);

	for (uint64_t gap; (gap = read_number(r)); next++) {
		char **text;

		if (section->embedded || gap > count - next) {
			r->damaged = true;
			break;
		}
		memmove(array + kept * size, array + next * size, (gap - 1) * size);
		kept += gap - 1;
		next += gap - 1;
		text = text_pointer(section, array + next * size);
		free(text ? *text : NULL);
	}
	if (kept == next)
		return;
	memmove(array + kept * size, array + next * size, (count - next) * size);
	*(size_t *)((char *)snapshot + section->count_offset) = kept + count - next;
}

static char *add_element(const struct section *section, struct snapshot *snapshot)
{
	size_t *count = (size_t *)((char *)snapshot + section->count_offset);
	char **array = (char **)((char *)snapshot + section->array_offset), *element, **text;

	*array = grow(*array, *count, section->element_size);
	element = *array + (*count)++ * section->element_size;
	text = text_pointer(section, element);
	if (text)
		*text = must(strdup(""));
	return element;
}

static void read_section(struct reader *r, const struct section *section, struct snapshot *snapshot)
{
	size_t count, next = 0;

	read_removals(r, section, snapshot);
	for (uint64_t gap; (gap = read_number(r)); next += gap) {
		char *array = section_elements(section, snapshot, &count);

		if (gap <= count - next)
			read_element(r, section, array + (next + gap - 1) * section->element_size);
		else if (gap == count - next + 1 && count < section->max_count)
			read_element(r, section, add_element(section, snapshot));
		else
			r->damaged = true;
	}
}

bool codec_apply(const void *bytes, size_t size, const struct section *sections,
		 struct snapshot *snapshot)
{
	struct reader r = { bytes, size ? (const unsigned char *)bytes + size : bytes };

	while (r.at < r.end && !r.damaged) {
		const struct section *section = sections;
		uint64_t id = read_number(&r);

		/* No section has the id 0, but a page that was never written is full of it. */
		r.damaged |= !id;
		while (section->id && section->id != id)
			section++;
		if (section->id) {
			read_section(&r, section, snapshot);
			continue;
		}
		while (read_number(&r))
			;
		while (read_number(&r))
			read_element(&r, section, NULL);
	}
	return !r.damaged && snapshot_is_valid(snapshot);
}
