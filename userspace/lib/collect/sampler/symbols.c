// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "collect/sampler/symbols.h"
#include "collect/sysfs.h"

#define MAX_SYMBOLS 4000000
#define MAX_DEPTH 96

/*
 * Code without symbols, such as a trampoline, may follow a module. An address this far past
 * a module's last symbol is assumed to be such code.
 */
#define LAST_SYMBOL_BYTES 4096

/* Few symbols are ever sampled, so @frame is filled in on first use. */
struct symbol {
	uint64_t address;
	uint32_t name, module; /* offsets into symbols->names; 0 is "" */
	struct frame *frame;
};

static int by_address(const void *left, const void *right)
{
	const struct symbol *x = left, *y = right;

	/*
	 * The kernel lists a function before other names for its address, such as __sched_text_start.
	 * A lookup finds the last of them in this order, so they are reversed.
	 */
	return ORDER(x->address, y->address) ?: ORDER(y->name, x->name);
}

static uint32_t store_name(FILE *names, const char *name)
{
	long at = ftell(names);

	fwrite_unlocked(name, 1, strlen(name) + 1, names);
	return (uint32_t)at;
}

/* "ffffffffc0a01000 t name\t[module]" */
static bool split_line(char *line, uint64_t *address, char **name, char **module)
{
	char *rest;

	*address = strtoull(line, &rest, 16);
	if (!*address || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
		return false;
	rest += 3;
	*name = strsep(&rest, "\t\n");
	*module = rest && *rest++ == '[' ? strsep(&rest, "]") : NULL;
	/* Padding is not a function, and neither are $x and $d, which mark code and data on arm64. */
	return **name != '$' && strncmp(*name, "__pfx_", 6) != 0;
}

static bool read_kallsyms(struct symbols *s, const char *root)
{
	FILE *file = open_text("%s/proc/kallsyms", root), *names;
	char line[640], last[sizeof(line)] = "", *name, *module;
	uint32_t last_at = 0;
	uint64_t address;
	size_t size;

	if (!file)
		return false;
	names = must(open_memstream(&s->names, &size));
	store_name(names, "");
	while (s->count < MAX_SYMBOLS && fgets_unlocked(line, sizeof(line), file)) {
		if (!split_line(line, &address, &name, &module))
			continue;
		if (module && strcmp(module, last) != 0) {
			snprintf(last, sizeof(last), "%s", module);
			last_at = store_name(names, module);
		}
		*PUSH(s->list, s->count) = (struct symbol){ address, store_name(names, name),
							    module ? last_at : 0 };
	}
	fclose(names);
	fclose(file);
	if (s->count)
		qsort(s->list, s->count, sizeof(*s->list), by_address);
	return s->count;
}

bool symbols_read(struct symbols *s, const char *root)
{
	struct symbols fresh = {};

	if (!read_kallsyms(&fresh, root)) {
		symbols_free(&fresh);
		return false;
	}
	symbols_free(s);
	*s = fresh;
	return true;
}

static struct frame frame_at(struct symbols *s, uint64_t address)
{
	size_t low = 0, high = s->count;
	struct symbol *symbol;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (s->list[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return (struct frame){};
	symbol = &s->list[low - 1];
	if ((low == s->count || symbol[1].module != symbol->module) &&
	    address - symbol->address >= LAST_SYMBOL_BYTES)
		return (struct frame){};
	if (!symbol->frame) {
		symbol->frame = must(malloc(sizeof(*symbol->frame)));
		*symbol->frame = classify_symbol(s->names + symbol->name,
						 symbol->module ? s->names + symbol->module : NULL);
	}
	return *symbol->frame;
}

struct stack_class symbols_classify(struct symbols *s, const uint64_t *stack, size_t depth)
{
	struct frame frames[MAX_DEPTH];
	size_t count = 0;

	/* A return address follows its call, and may be in the next function, so subtract 1. */
	for (; count < depth && count < MAX_DEPTH; count++)
		frames[count] = frame_at(s, stack[count] - !!count);
	return classify_stack(frames, count);
}

bool symbols_contain(const struct symbols *s, const char *name)
{
	return FIND(symbol, s->list, s->count, !strcmp(s->names + symbol->name, name));
}

void symbols_free(struct symbols *s)
{
	for (size_t i = 0; i < s->count; i++)
		free(s->list[i].frame);
	free(s->list);
	free(s->names);
	*s = (struct symbols){};
}

/* "tls 147456 0 - Live 0xffffffffc0a01000" */
uint64_t symbols_module_hash(const char *root)
{
	FILE *file = open_text("%s/proc/modules", root);
	uint64_t hash = 0;
	char line[4096];

	while (file && fgets(line, sizeof(line), file))
		hash = hash * 31 + strtoull(strstr(line, " 0x") ?: "", NULL, 16);
	if (file)
		fclose(file);
	return hash;
}
