// SPDX-License-Identifier: GPL-2.0-only
/* Tests the predictions for real drivers: late samples, DMA mappings, and the ACKs of jumbo frames. */
#include "../sender.h"

static void driver_samples(enum work_subpart subpart, uint64_t count)
{
	*sample_count_of(
		&end.samples, &end.nr_samples,
		(struct work){ LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, subpart }) = count;
}

/* One CPU copies, and one is in the driver. */
static void send_with(uint64_t plain, uint64_t iommu)
{
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 0);
	*sample_count_of(&end.samples, &end.nr_samples,
			 (struct work){ LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, SUBPART_NONE }) =
		1000;
	driver_samples(SUBPART_NONE, plain);
	driver_samples(SUBPART_IOMMU, iommu);
	set("eth0", "tso", "off");
}

static double cpus_in(enum work_part part)
{
	const struct measurements *m = &evaluation.host.measured;

	return breakdown_part(&m->breakdown, part) / m->o * m->o_cpus;
}

static void samples_that_a_handler_delayed_do_not_dilute_the_copy(void **state)
{
	/* The fourth CPU is in the handler, and all its samples land in the driver. */
	end.states[LAWS_STATE_NET_IRQ].class = LAWS_CLASS_OVERHEAD;
	end.cpus[3].counts.state[LAWS_STATE_IDLE].all = 0;
	end.cpus[3].counts.state[LAWS_STATE_NET_IRQ].all = NS_PER_S;
	send_with(2000, 0);
	assert_near(judge("tso")->cpus_freed, 2 * (1 - LEFT_BY_TSO));
	assert_near(cpus_in(PART_COPY), 1);
	assert_near(cpus_in(PART_DRIVER), 2);

	/* Samples of cycles are never late. */
	end.sampling = SAMPLING_CYCLES;
	judge("tso");
	assert_near(cpus_in(PART_COPY), 2 / 3.0);
}

static void the_iommu_works_for_each_mapping(void **state)
{
	double blocks = PAYLOAD / 32768.0, pages = PAYLOAD / 4096.0;

	send_with(0, 1000);
	assert_near(judge("tso")->cpus_freed, 1 - (2 * PACKETS + blocks) / (2 * FRAMES + blocks));
	read_files();
	assert_near(judge("sendfile")->effect.left[PART_DRIVER][PER_FRAME_OUT],
		    (2 * FRAMES + pages) / (2 * FRAMES + blocks));
}

static double acks_with_jumbo_frames(uint64_t now)
{
	end.links->flow.rx_packets = end.stack.packets_in = end.stack.acks_in = now;
	end.links->flow.rx_bytes = 66 * now;
	return judge("jumbo")->effect.shape.in.acks;
}

static void jumbo_frames_save_only_the_acks_beyond_one_in_two_frames(void **state)
{
	double frames = PAYLOAD / 8948.0 + PACKETS / 2.0;

	set("eth0", "mtu", "1500");
	assert_near(acks_with_jumbo_frames(FRAMES) / frames, 1);
	assert_near(acks_with_jumbo_frames(FRAMES / 5) / frames, 0.5);
	assert_near(acks_with_jumbo_frames(FRAMES / 20), FRAMES / 20.0);
}

static void a_jumbo_frame_takes_whole_pages_of_buffers(void **state)
{
	double frames = PAYLOAD / 8948.0 + 0.5;

	set("eth0", "mtu", "1500");
	end.cpus[1].counts = (struct counts){ .state[LAWS_STATE_TCP_SEND].all = NS_PER_S };
	end.cpus[1].counts.counter[LAWS_C_TCP_RX_BYTES] = PAYLOAD;
	end.links->flow = (struct flow){ PAYLOAD + 66ULL * FRAMES, 66, FRAMES, 1 };
	end.stack = (struct stack_counts){ FRAMES, 1, 1 };
	assert_float_equal(judge("jumbo")->effect.left[PART_PAGES][PER_BUFFER_IN],
			   frames * 3 * 4096 / (FRAMES * 1792.0), 0.001);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(samples_that_a_handler_delayed_do_not_dilute_the_copy),
		TEST(the_iommu_works_for_each_mapping),
		TEST(jumbo_frames_save_only_the_acks_beyond_one_in_two_frames),
		TEST(a_jumbo_frame_takes_whole_pages_of_buffers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
