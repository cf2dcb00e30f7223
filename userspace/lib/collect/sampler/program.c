// SPDX-License-Identifier: GPL-2.0-only
/* The file is read and not mapped, because its owner could truncate it. */
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/sampler/cipher_code.h"
#include "collect/sampler/program.h"
#include "collect/sampler/user_code.h"

#define MAX_SECTIONS 1024
#define MAX_SYMBOL_BYTES (24 << 20) /* a million symbols */
#define MAX_NAME_BYTES (64 << 20)
#define MAX_RANGES 65536
#define NAME_SIZE 128 /* a longer name is classified by its start */

/* A block is larger than the stretches without a telling instruction, and smaller than most functions. */
#define BLOCK_BYTES 512
#define READ_BYTES (32 * BLOCK_BYTES)
#define MAX_CODE_BYTES (16 << 20)

/* The header of a file that is too short is all zero. */
static Elf64_Ehdr read_header(int fd)
{
	Elf64_Ehdr header;

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) ? header : (Elf64_Ehdr){};
}

/* libelf allocates for every section when it opens a file, so their number is checked first. */
static bool has_few_sections(Elf64_Ehdr header)
{
	return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_shnum &&
	       header.e_shnum <= MAX_SECTIONS &&
	       header.e_ident[EI_DATA] ==
		       (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB);
}

/* The search for ciphers knows only these instructions, and could match others by chance. */
static bool is_x86_64(Elf64_Ehdr header)
{
	return header.e_machine == EM_X86_64;
}

static Elf_Scn *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

static Elf_Data *read_section(Elf_Scn *section, uint64_t max_bytes)
{
	GElf_Shdr header;
	Elf_Data *data;

	if (!section || !gelf_getshdr(section, &header) || header.sh_size > max_bytes)
		return NULL;
	data = elf_getdata(section, NULL);
	return data && data->d_buf ? data : NULL;
}

static void add_symbol(struct program *p, Elf *elf, const GElf_Sym *symbol, const Elf_Data *names)
{
	size_t room = symbol->st_name < names->d_size ? names->d_size - symbol->st_name : 0;
	char name[NAME_SIZE] = "";
	enum work_part part;
	GElf_Shdr code;
	uint64_t start;

	if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size || !room)
		return;
	memcpy(name, (const char *)names->d_buf + symbol->st_name,
	       room < sizeof(name) ? room : sizeof(name) - 1);
	part = classify_user_function(name);
	if (!part || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &code))
		return;
	start = symbol->st_value - code.sh_addr + code.sh_offset;
	*PUSH(p->ranges, p->count) = (struct code_range){
		.start = start,
		.end = start + symbol->st_size,
		.part = part,
		.is_poly1305 = is_poly1305_function(name),
	};
}

/* Returns whether it read the whole table. */
static bool read_symbols(struct program *p, Elf *elf, GElf_Word type)
{
	GElf_Shdr header;
	Elf_Data *symbols = read_section(find_section(elf, type, &header), MAX_SYMBOL_BYTES),
		 *names;
	GElf_Sym symbol;

	names = symbols ? read_section(elf_getscn(elf, header.sh_link), MAX_NAME_BYTES) : NULL;
	for (int i = 0; names && p->count < MAX_RANGES && gelf_getsym(symbols, i, &symbol); i++)
		add_symbol(p, elf, &symbol, names);
	return names && p->count < MAX_RANGES;
}

static int by_start(const void *left, const void *right)
{
	const struct code_range *x = left, *y = right;

	return ORDER(x->start, y->start);
}

/* A long function is judged by its start. */
static void find_units(struct program *p, int fd)
{
	uint64_t bytes_left = MAX_CODE_BYTES;
	uint8_t code[READ_BYTES];

	for_each(range, p->ranges, p->count) {
		uint64_t bytes = range->end - range->start;
		ssize_t size;

		if (range->part != PART_TLS_LIBRARY || range->is_poly1305 ||
		    bytes_left < sizeof(code))
			continue;
		size = pread(fd, code, bytes < sizeof(code) ? bytes : sizeof(code),
			     (off_t)range->start);
		if (size > 0) {
			range->unit = classify_cipher_code(code, (size_t)size);
			bytes_left -= (size_t)size;
		}
	}
}

void program_read(struct program *p, int fd)
{
	Elf64_Ehdr header = read_header(fd);
	Elf *elf;

	*p = (struct program){};
	elf_version(EV_CURRENT);
	elf = has_few_sections(header) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	if (!elf)
		return;
	p->has_symbols = read_symbols(p, elf, SHT_SYMTAB);
	/* A stripped program may still export its TLS library, as Node.js does. */
	if (!p->has_symbols)
		read_symbols(p, elf, SHT_DYNSYM);
	elf_end(elf);
	if (p->count)
		qsort(p->ranges, p->count, sizeof(*p->ranges), by_start);
	if (is_x86_64(header))
		find_units(p, fd);
}

void program_read_tls_library(struct program *p, int fd, uint64_t start, uint64_t end)
{
	uint8_t code[READ_BYTES];

	*p = (struct program){};
	if (!is_x86_64(read_header(fd)))
		return;
	for (uint64_t at = start; at < end && at - start < MAX_CODE_BYTES; at += sizeof(code)) {
		ssize_t size = pread(fd, code, sizeof(code), (off_t)at);

		for (ssize_t i = 0; i + BLOCK_BYTES <= size; i += BLOCK_BYTES) {
			struct code_range block = { at + (size_t)i, at + (size_t)i + BLOCK_BYTES,
						    PART_TLS_LIBRARY,
						    classify_cipher_code(code + i, BLOCK_BYTES) };

			if (block.unit)
				*PUSH(p->ranges, p->count) = block;
		}
	}
}

static int compare_offset(const void *key, const void *element)
{
	const struct code_range *range = element;
	uint64_t offset = *(const uint64_t *)key;

	return offset < range->start ? -1 : offset >= range->end;
}

struct work program_classify(const struct program *p, uint64_t offset)
{
	const struct code_range *range = p->count ? bsearch(&offset, p->ranges, p->count,
							    sizeof(*range), compare_offset) :
						    NULL;

	return range ? (struct work){ .part = range->part, .unit = range->unit } : (struct work){};
}

void program_free(struct program *p)
{
	free(p->ranges);
	*p = (struct program){};
}
