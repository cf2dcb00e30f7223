// SPDX-License-Identifier: GPL-2.0-only
/*
 * check-counters [watch]
 *
 * Dumps the module's counters until SIGTERM, across module reloads, and fails as soon as a counter
 * falls within an epoch. With "watch" it also holds a watch, so that the dumps include the rows.
 * It prints the number of dumps, of epochs, and of times that a counter rose.
 */
#include <search.h>
#include <signal.h>

#include "netlink_client.h"

struct counter {
	uint64_t path; /* a hash of the types and rows that lead to it */
	uint64_t value;
};

static volatile sig_atomic_t stopping;
static long dumps, epochs, rises, rows;
static void *counters;
static uint64_t epoch;

static int by_path(const void *left, const void *right)
{
	uint64_t x = ((const struct counter *)left)->path,
		 y = ((const struct counter *)right)->path;

	return (x > y) - (x < y);
}

static uint64_t descend(uint64_t path, uint64_t step)
{
	path = (path ^ step) * 0x9e3779b97f4a7c15;
	return path ^ path >> 29;
}

static void compare(uint64_t path, struct nlattr *attr, int parent)
{
	struct counter now = { path, number_of(attr) }, *last;
	struct counter **node = tsearch(&now, &counters, by_path);

	if (node && *node == &now)
		*node = calloc(1, sizeof(now));
	if (!node || !*node)
		errx(1, "out of memory");
	last = *node;
	if (now.value < last->value)
		errx(1, "attribute %d in %d fell from %lu to %lu", type_of(attr), parent,
		     last->value, now.value);
	rises += last->path && now.value > last->value && parent;
	*last = now;
}

/* A row starts with the u32 that names it: a CPU's number, a state's id or a device's. */
static void walk(uint64_t path, int parent, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size) {
		if (attr->nla_type & NLA_F_NESTED)
			walk(descend(path, type_of(attr)), type_of(attr), payload_of(attr),
			     size_of(attr));
		else if (size_of(attr) == 4 && (char *)attr == attributes)
			path = descend(path, ~number_of(attr));
		else if (size_of(attr) == 8)
			compare(descend(path, type_of(attr)), attr, parent);
	}
}

static uint64_t id_of(struct nlattr *row)
{
	for_each_attribute(attr, payload_of(row), size_of(row))
		if (type_of(attr) == LAWS_A_ROW_ID)
			return number_of(attr);
	errx(1, "a row has no id");
}

static void on_reply(struct client *client, char *attributes, long size)
{
	struct nlattr *first = (struct nlattr *)attributes;

	if (type_of(first) == LAWS_A_ROW) {
		long skipped = NLA_ALIGN(first->nla_len);

		rows++;
		walk(descend(2, id_of(first)), 0, attributes + skipped, size - skipped);
		return;
	}
	for_each_attribute(attr, attributes, size) {
		if (type_of(attr) != LAWS_A_EPOCH || number_of(attr) == epoch)
			continue;
		epoch = number_of(attr);
		epochs++;
		tdestroy(counters, free);
		counters = NULL;
	}
	walk(1, 0, attributes, size);
}

static void stop(int number)
{
	stopping = 1;
}

int main(int argc, char **argv)
{
	struct client client = open_client();

	CHECK(sigaction(SIGTERM, &(struct sigaction){ .sa_handler = stop, .sa_flags = SA_RESTART },
			NULL));
	while (!stopping) {
		int error = find_family(&client);

		client.on_reply = on_reply;
		if (!error && argc > 1)
			error = watch(&client, EVERY_DETAIL);
		error = error ?: dump(&client);
		/* The kernel refuses a dump from a module that is being unloaded. */
		if (error && error != ENOENT && error != EPROTONOSUPPORT)
			errx(1, "a request failed with %s", name_of(error));
		dumps += !error;
		rest();
	}
	printf("dumps=%ld\nepochs=%ld\nrises=%ld\nrows=%ld\n", dumps, epochs, rises, rows);
	return 0;
}
