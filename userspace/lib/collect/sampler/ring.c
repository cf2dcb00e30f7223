// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collect/sampler/ring.h"

#define RING_BYTES 131072 /* enough for hundreds of deep stacks */

/* A PERF_RECORD_SAMPLE, as laid out for the sample_type in ring_open(). */
struct record {
	struct perf_event_header header;
	uint64_t address;
	uint32_t pid, tid;
	uint64_t depth, stack[PERF_MAX_STACK_DEPTH + PERF_MAX_CONTEXTS_PER_STACK];
};

int ring_open(struct ring *ring, int cpu, bool cycles, uint64_t period)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
		.config = cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.exclude_callchain_user = 1,
	};
	size_t page = (size_t)getpagesize();
	int err;

	ring->size = page > RING_BYTES ? page : RING_BYTES;
	ring->fd = (int)syscall(SYS_perf_event_open, &attr, cpu == THIS_THREAD ? 0 : -1, cpu, -1,
				PERF_FLAG_FD_CLOEXEC);
	if (ring->fd < 0)
		return errno;
	ring->page = mmap(NULL, page + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	if (ring->page != MAP_FAILED)
		return 0;
	/* Here EPERM means that the limit on locked memory is reached. */
	err = errno == EPERM ? ENOMEM : errno;
	close(ring->fd);
	return err;
}

void ring_enable(const struct ring *ring, bool on)
{
	ioctl(ring->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void ring_set_period(const struct ring *ring, uint64_t period)
{
	ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &period);
}

uint64_t ring_running_ns(const struct ring *ring)
{
	struct {
		uint64_t count, running_ns;
	} value;

	return read(ring->fd, &value, sizeof(value)) == sizeof(value) ? value.running_ns : 0;
}

/* A record may wrap around the end of the ring. */
static void copy_out(const struct ring *ring, uint64_t from, void *to, size_t size)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t at = from % ring->size, first = size < ring->size - at ? size : ring->size - at;

	memcpy(to, data + at, first);
	memcpy((char *)to + first, data, size - first);
}

static void take_sample(const struct record *record, size_t size, sample_handler *handle,
			void *data)
{
	unsigned int mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	size_t room = (size - offsetof(struct record, stack)) / sizeof(record->stack[0]);
	struct stack_sample sample = { record->pid, mode == PERF_RECORD_MISC_USER, record->address,
				       record->stack, record->depth < room ? record->depth : room };

	/* Skip the context markers that precede the addresses. */
	for (; sample.depth && *sample.stack >= PERF_CONTEXT_MAX; sample.depth--)
		sample.stack++;
	handle(data, &sample);
}

void ring_drain(const struct ring *ring, sample_handler *handle, void *data)
{
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	struct record record;

	for (uint64_t tail = ring->page->data_tail; tail < head; tail += record.header.size) {
		size_t size;

		copy_out(ring, tail, &record.header, sizeof(record.header));
		size = record.header.size < sizeof(record) ? record.header.size : sizeof(record);
		if (size < sizeof(record.header))
			break;
		if (record.header.type != PERF_RECORD_SAMPLE ||
		    size < offsetof(struct record, stack))
			continue;
		copy_out(ring, tail, &record, size);
		take_sample(&record, size, handle, data);
	}
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

void ring_close(struct ring *ring)
{
	munmap(ring->page, (size_t)getpagesize() + ring->size);
	close(ring->fd);
}
