/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_BASE_H
#define LAWS_UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(fmt, first) __attribute__((format(printf, fmt, first)))

/* An empty array may be NULL, and C allows no arithmetic on that. */
#define for_each(item, array, count) \
	for (typeof(*(array)) *(item) = (array); (count) && (item) < (array) + (count); (item)++)

#define NS_PER_S 1000000000LL

enum status {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_NO_MODULE,
	STATUS_NOT_PERMITTED,
};

/* Why something failed: the cause and the next step, for the caller to show or to ignore. */
struct error {
	char message[640];
};

/* Fills in @error and returns @status. */
enum status fail(struct error *error, enum status status, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Adds to the string in @buf, cutting it off at @size. */
void append(char *buf, size_t size, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Returns @pointer, or ends the program if an allocation gave NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));

/* Adds one zeroed element to the end of an array on the heap. */
#define PUSH(array, count) ((array) = grow(array, count, sizeof(*(array))), &(array)[(count)++])
void *grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* A copy of an array, to which PUSH() can add. */
void *duplicate(const void *array, size_t count, size_t size);

int64_t unix_ns(void);
int64_t monotonic_ns(void);
int64_t own_cpu_ns(void);

#endif /* LAWS_UTIL_BASE_H */
