// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's replies. The input is two readings, each a dump and then GET_INFO's reply. Those
 * that decode go all the way to a report, whose JSON must parse.
 */
#include <json.h>
#include <netlink/genl/genl.h>

#include "collect/decode.h"
#include "fuzz.h"
#include "output/output.h"

/* Each message gets an allocation of its own size, so that a read past its end is caught. */
static bool decode_reading(struct nlmsghdr **at, int *left, struct snapshot *snapshot)
{
	bool good = true, last = false;

	while (good && !last && *left >= NLMSG_HDRLEN && nlmsg_ok(*at, *left)) {
		struct nlmsghdr *message = must(malloc((*at)->nlmsg_len));

		memcpy(message, *at, (*at)->nlmsg_len);
		last = nlmsg_datalen(message) > 0 &&
		       *(uint8_t *)nlmsg_data(message) == LAWS_CMD_GET_INFO;
		good = last ? decode_info(message, snapshot) : decode_counters(message, snapshot);
		free(message);
		*at = nlmsg_next(*at, left);
	}
	if (good && last)
		decode_finish(snapshot);
	return good && last;
}

static void present(const struct report *report, enum view view)
{
	static const struct scope host;
	struct owner_table table = {};
	struct json_object *parsed;
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	owner_table_make(&table, report, view, &host);
	json_report(out, report, &table, true);
	fflush(out);
	parsed = json_tokener_parse(text);
	assert(parsed);
	json_object_put(parsed);

	text_report(out, report, &table, (struct style){ .utf8 = true });
	text_stat_line(out, report, true);
	fclose(out);
	assert(!memchr(text, '\033', size));
	free(text);
	owner_table_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct nlmsghdr *at = (struct nlmsghdr *)data;
	static const struct cpu_list every_cpu;
	struct snapshot start = {}, end = {};
	const struct what_if what_if = { NAN, NAN, NAN, NAN, NAN };
	int left = (int)size;

	if (decode_reading(&at, &left, &start) && decode_reading(&at, &left, &end)) {
		struct report report;

		end.links_time_ns = NS_PER_S;
		interval_make(&report.interval, &start, &end, &every_cpu);
		report_make(&report, NULL, &what_if, true);
		present(&report, (enum view)(end.time_ns % (VIEW_DEVICE + 1)));
		report_free(&report);
	}
	snapshot_free(&start);
	snapshot_free(&end);
	return 0;
}
