/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_EMBED_H
#define LAWS_UTIL_EMBED_H

/*
 * Defines the string @name as the contents of one or more EMBEDDED_FILE()s. The assembler reads
 * them, so the Makefile has to list them as prerequisites.
 */
#define EMBED(name, files)                                                 \
	extern const char name[]; /* NOLINT(bugprone-macro-parentheses) */ \
	__asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection")
#define EMBEDDED_FILE(path) ".incbin \"userspace/" path "\"\n"

#endif /* LAWS_UTIL_EMBED_H */
