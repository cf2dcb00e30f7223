/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_ERROR_H
#define LAWS_UTIL_ERROR_H

/* Exit statuses and error messages, and the string formatting that builds messages. */
#include <stdarg.h>
#include <stdio.h>

#define PRINTF_LIKE(fmt, first) __attribute__((format(printf, fmt, first)))

/* Within a printf-like function, formats that function's own arguments into @buf. */
#define FORMAT_ARGS(buf, size, fmt)             \
	do {                                    \
		va_list va_;                    \
		va_start(va_, fmt);             \
		vsnprintf(buf, size, fmt, va_); \
		va_end(va_);                    \
	} while (0)

/* The result of an operation. The values are also the programs' exit statuses. */
enum status {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_NO_MODULE,
	STATUS_NOT_PERMITTED,
	STATUS_INCONCLUSIVE, /* the self-test found no fault, but could not complete every check */
};

/* Why an operation failed: the cause, then the next step. The caller decides whether to show it. */
struct error {
	char message[640];
};

/* Fills in @error and returns @status. */
enum status fail(struct error *error, enum status status, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Appends to the string in @buf, which holds @size bytes. What does not fit is truncated. */
void append(char *buf, size_t size, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* The same for an array. It does not compile if @array is a pointer. */
#define APPEND(array, ...) append(*(char(*)[sizeof(array)]){ &(array) }, sizeof(array), __VA_ARGS__)

/* Appends @item to a comma-separated list. */
void append_item(char *list, size_t size, const char *item);

#endif /* LAWS_UTIL_ERROR_H */
