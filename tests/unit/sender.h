/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SENDER_H
#define LAWS_SENDER_H

/* A sampled host, on which to test the catalogue's rules. */
#include "unit.h"

#include "collect/features.h"
#include "advice/evaluation.h"
#include "offloads/catalogue.h"
#include "offloads/rules.h"
#include "output/output.h"

/*
 * One second on four CPUs, which send a million full frames in 25,000 calls and packets. One CPU
 * runs the application, one copies, and one is in the driver. There is a sample each millisecond.
 */
#define FRAMES 1000000
#define PACKETS 25000
#define PAYLOAD (1448ULL * FRAMES)

/*
 * The likely share of the driver's work that is left when @before frames become @after. A quarter
 * of it follows the descriptors: two a frame, and one for each @block of the payload's memory.
 */
static inline double driver_left(double before, double after, double block)
{
	return 0.75 * after / before +
	       0.25 * (2 * after + PAYLOAD / block) / (2 * before + PAYLOAD / 32768.0);
}

#define LEFT_BY_TSO driver_left(FRAMES, PACKETS, 32768)

static struct snapshot start, end;
static struct cpu_list chosen;
static struct what_if what_if;
static struct evaluation evaluation;
static char *printed;

static inline void sample(enum laws_state state, enum work_part part, enum work_unit unit,
			  uint64_t count)
{
	*sample_count_of(&end.samples, &end.nr_samples, (struct work){ state, part, unit }) = count;
}

static inline void set(const char *device, const char *name, const char *value)
{
	struct setting *last;

	add_setting(&end, device, name, value);
	last = &end.settings[end.nr_settings - 1];
	for (struct setting *s = end.settings; s < last; s++)
		if (!strcmp(s->name, last->name))
			*s = end.settings[--end.nr_settings];
}

static inline int set_up(void **unused)
{
	static const enum laws_state busy[] = { LAWS_STATE_APP, LAWS_STATE_TCP_SEND,
						LAWS_STATE_TCP_SEND, LAWS_STATE_IDLE };
	struct link_sample link = { .name = "eth0", .index = 2, .counted = true, .speed = 100e9 };

	start = end = (struct snapshot){ .has_ledger = true,
					 .has_stack = true,
					 .sampling = SAMPLING_CLOCK };
	end.time_ns = end.links_time_ns = end.watched_ns = NS_PER_S;
	end.states[LAWS_STATE_IDLE].class = LAWS_CLASS_IDLE;
	end.states[LAWS_STATE_APP].class = LAWS_CLASS_APP;
	end.states[LAWS_STATE_TCP_SEND].class = LAWS_CLASS_OVERHEAD;
	for (unsigned int nr = 0; nr < ARRAY_SIZE(busy); nr++) {
		struct cpu_sample cpu = { .nr = nr, .core = nr };

		*PUSH(start.cpus, start.nr_cpus) = cpu;
		cpu.watched_ns = cpu.counts.state[busy[nr]].all = NS_PER_S;
		*PUSH(end.cpus, end.nr_cpus) = cpu;
	}
	end.cpus[1].counts.counter[LAWS_C_TCP_TX_BYTES] = PAYLOAD;
	end.cpus[1].counts.counter[LAWS_C_TCP_TX_CALLS] = PACKETS;
	end.cpus[1].counts.tx_sizes[16] = PACKETS;

	*PUSH(start.links, start.nr_links) = link;
	link.flow = (struct flow){ .tx_bytes = PAYLOAD + 66ULL * FRAMES,
				   .tx_packets = FRAMES,
				   .rx_bytes = 66ULL * PACKETS,
				   .rx_packets = PACKETS };
	*PUSH(end.links, end.nr_links) = link;
	end.stack = (struct stack_counts){ PACKETS, PACKETS, FRAMES, FRAMES, PACKETS };

	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 1000);
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 1000);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 1000);
	chosen = (struct cpu_list){};
	what_if = (struct what_if){ NAN, NAN, NAN, NAN, NAN };
	return 0;
}

static inline int tear_down(void **unused)
{
	evaluation_free(&evaluation);
	snapshot_free(&start);
	snapshot_free(&end);
	free(printed);
	printed = NULL;
	return 0;
}

/* The report is also printed in every form, with this entry's working. */
static inline const struct prediction *judge(const char *name)
{
	static const struct query query = { &chosen, &what_if };
	size_t size;
	FILE *out;

	what_if.offload = name;
	evaluation_make(&evaluation, &start, &end, &query, NULL);
	free(printed);
	out = must(open_memstream(&printed, &size));
	text_report(out, evaluation.report, NULL, (struct style){ .verbose = true });
	json_report(out, evaluation.report, NULL, false);
	fclose(out);
	assert_null(strcasestr(printed, "nan"));
	assert_null(strstr(printed, "inf "));
	assert_null(strchr(printed, '\033'));
	for_each(change, evaluation.report->predicted.list, evaluation.report->predicted.count)
		if (change->rule && !strcmp(change->name, name))
			return change;
	return NULL;
}

static inline void read_files(void)
{
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 0);
	sample(LAWS_STATE_APP, PART_FILE_COPY, PER_UNKNOWN, 1000);
	end.cpus[1].counts.counter[LAWS_C_TCP_RX_CALLS] = PACKETS;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#endif /* LAWS_SENDER_H */
