// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds the rules against results from real hardware: one flow into a ConnectX-5 on Linux 5.4, from
 * the sample output of Cai et al., "Understanding host network stack overheads", SIGCOMM 2021.
 * It prints the figures that Documentation/validation.md gives.
 */
#include "../sender.h"

#define CATEGORIES 7
#define READ_BYTES 131072

/* Throughput for each core of the receiver, and percentages of its CPU time. */
struct setup {
	double gbits, percent[CATEGORIES];
	bool gro;
	unsigned int mtu;
};

static const struct setup plain = { 4.78, { 7.4, 8.9, 4.4, 9.3, 2.4, 7.3, 54.8 }, false, 1500 };
static const struct setup merged = { 14.98, { 29.8, 1.1, 5.7, 33.8, 5.2, 13.3, 4.7 }, true, 1500 };
static const struct setup jumbo = { 27.64, { 44.5, 1.6, 15.9, 15.1, 2.0, 11.4, 4.0 }, true, 9000 };

/* The authors' categories, as the kinds of work that most of their functions are classified as. */
static const struct work categories[CATEGORIES] = {
	{ LAWS_STATE_TCP_RECV, PART_COPY, PER_RECEIVE, SUBPART_NONE },	    /* data copy */
	{ LAWS_STATE_NET_RX, PART_PROTOCOL, PER_PACKET_IN, SUBPART_LOCKS }, /* locks */
	{ LAWS_STATE_NET_RX, PART_PAGES, PER_BUFFER_IN, SUBPART_NONE },	    /* memory */
	{ LAWS_STATE_NET_RX, PART_DRIVER, PER_BUFFER_IN, SUBPART_NONE },    /* device */
	{ LAWS_STATE_NET_RX, PART_WAKEUPS, PER_PACKET_IN, SUBPART_NONE },   /* scheduling */
	{ LAWS_STATE_NET_RX, PART_DRIVER, PER_FRAME_IN, SUBPART_NONE },	    /* skb */
	{ LAWS_STATE_NET_RX, PART_PROTOCOL, PER_PACKET_IN, SUBPART_NONE },  /* TCP/IP */
};

/* The NIC interrupts one CPU, and the application runs on another. */
static void spend(struct work work, double percent)
{
	struct state_time *states = end.cpus[work.state == LAWS_STATE_NET_RX].counts.state;
	uint64_t ns = llround(percent / 100 * NS_PER_S);

	end.states[work.state].class = work.part ? LAWS_CLASS_OVERHEAD : LAWS_CLASS_APP;
	states[work.state].all += ns;
	states[LAWS_STATE_IDLE].all -= ns;
	*sample_count_of(&end.samples, &end.nr_samples, work) = llround(percent * 1e4);
}

/* The counts of packets are not published. GRO fills its packets, and TCP acknowledges pairs of frames. */
static void receive(const struct setup *s)
{
	uint64_t bytes = llround(s->gbits * 1e9 / 8), frames = bytes / (s->mtu - TCP_HEADERS);
	uint64_t packets = s->gro ? bytes / 65536 : frames, acks = s->gro ? packets : frames / 2;
	double rest = 100;

	end.nr_samples = 0;
	for_each(cpu, end.cpus, end.nr_cpus)
		cpu->counts = (struct counts){ .state[LAWS_STATE_IDLE].all = NS_PER_S };
	for (size_t i = 0; i < CATEGORIES; i++) {
		spend(categories[i], s->percent[i]);
		rest -= s->percent[i];
	}
	spend((struct work){ LAWS_STATE_APP }, rest);
	end.cpus->counts.counter[LAWS_C_TCP_RX_BYTES] = bytes;
	end.cpus->counts.counter[LAWS_C_TCP_RX_CALLS] = bytes / READ_BYTES;
	end.cpus->counts.rx_sizes[ilogb(READ_BYTES) + 1] = bytes / READ_BYTES;
	end.links->flow = (struct flow){ .rx_bytes = bytes + FRAME_HEADERS * frames,
					 .rx_packets = frames,
					 .tx_bytes = FRAME_HEADERS * acks,
					 .tx_packets = acks };
	end.stack = (struct stack_counts){ .packets_in = packets,
					   .packets_out = acks,
					   .segments_out = acks,
					   .delivered = packets };
	set("", "numa_nodes", "0-3");
	set("eth0", "driver", "mlx5_core");
	set("eth0", "gro", s->gro ? "on" : "off");
	set("eth0", "mtu", format_whole(s->mtu).text);
	set("eth0", "rps_flow_cnt", "0");
}

/* The range of a change's effect on the throughput for each core, as a factor. */
static struct range predict(const struct setup *before, const char *name, double measured)
{
	const struct prediction *p;
	struct range range;

	receive(before);
	p = judge(name);
	assert_int_equal(p->effect.applicability, APPLICABLE);
	range = (struct range){ 1 / (1 - p->cpus_freed_range.low),
				1 / (1 - p->cpus_freed_range.high) };
	printf("# %s: predicted %.2f (%.2f to %.2f), measured %.2f\n", name,
	       1 / (1 - p->cpus_freed), range.low, range.high, measured);
	return range;
}

static bool is_inside(const struct setup *before, const char *name, double measured)
{
	struct range range = predict(before, name, measured);

	return range.low <= measured && measured <= range.high;
}

static void gro_is_in_range(void **state)
{
	assert_true(is_inside(&plain, "gro", merged.gbits / plain.gbits));
}

/* The manual gives this miss. */
static void jumbo_frames_gained_a_little_more_than_the_range(void **state)
{
	double measured = jumbo.gbits / merged.gbits;
	struct range range = predict(&merged, "jumbo", measured);

	assert_true(range.high < measured && measured < 1.1 * range.high);
}

static void flow_steering_with_jumbo_frames_is_in_range(void **state)
{
	assert_true(is_inside(&jumbo, "flow_steering", 41.21 / jumbo.gbits));
}

static void flow_steering_without_jumbo_frames_is_in_range(void **state)
{
	assert_true(is_inside(&merged, "flow_steering", 1.89));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(gro_is_in_range),
		TEST(jumbo_frames_gained_a_little_more_than_the_range),
		TEST(flow_steering_with_jumbo_frames_is_in_range),
		TEST(flow_steering_without_jumbo_frames_is_in_range),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
