// SPDX-License-Identifier: GPL-2.0-only
/*
 * tap-echo tap|vhost DEVICE
 * tap-echo client ADDRESS COUNT
 *
 * Simulates a virtual machine behind a tap, with or without vhost-net, that echoes each IPv4 UDP
 * datagram. The client sends COUNT datagrams, and prints the frame bytes that went each way.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <linux/vhost.h>
#include <linux/virtio_net.h>
#include <net/if.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "../workload.h"

#define PAYLOAD 1400
#define HEADERS 42
#define WINDOW 16
#define RING 64
#define ROOM 2048

enum {
	RX,
	TX
};

/* The only memory that vhost can access. */
static struct {
	struct ring {
		struct vring_desc descriptors[RING] __attribute__((aligned(4096)));
		struct {
			uint16_t flags, next, ring[RING + 1];
		} offered;
		struct {
			uint16_t flags, next;
			struct vring_used_elem ring[RING + 1];
		} used;
		uint16_t seen;
		int kick;
	} rings[2];
	unsigned char buffers[RING][ROOM];
} memory;

static void swap(unsigned char *first, int length)
{
	for (unsigned char *at = first; at < first + length; at++) {
		unsigned char kept = *at;

		*at = at[length];
		at[length] = kept;
	}
}

/* Swapping the addresses and ports leaves the checksums right. */
static int turn_round(unsigned char *frame, long length)
{
	if (length < HEADERS || frame[12] != 8 || frame[13] || frame[23] != IPPROTO_UDP ||
	    frame[0] & 1)
		return 0;
	swap(frame, 6);
	swap(frame + 26, 4);
	swap(frame + 34, 2);
	return 1;
}

static void offer(int queue, uint16_t id, uint32_t length)
{
	struct ring *ring = &memory.rings[queue];

	ring->descriptors[id] = (struct vring_desc){ (uintptr_t)memory.buffers[id], length,
						     queue == RX ? VRING_DESC_F_WRITE : 0 };
	ring->offered.ring[ring->offered.next % RING] = id;
	__atomic_store_n(&ring->offered.next, ring->offered.next + 1, __ATOMIC_RELEASE);
}

static void start_ring(int vhost, int queue, int tap, int call)
{
	struct ring *ring = &memory.rings[queue];
	struct vhost_vring_addr places = { queue, 0, (uintptr_t)ring->descriptors,
					   (uintptr_t)&ring->used, (uintptr_t)&ring->offered };

	ring->kick = CHECK(eventfd(0, 0));
	CHECK(ioctl(vhost, VHOST_SET_VRING_NUM, &(struct vhost_vring_state){ queue, RING }));
	CHECK(ioctl(vhost, VHOST_SET_VRING_ADDR, &places));
	CHECK(ioctl(vhost, VHOST_SET_VRING_KICK, &(struct vhost_vring_file){ queue, ring->kick }));
	CHECK(ioctl(vhost, VHOST_SET_VRING_CALL, &(struct vhost_vring_file){ queue, call }));
	CHECK(ioctl(vhost, VHOST_NET_SET_BACKEND, &(struct vhost_vring_file){ queue, tap }));
}

static void take_used(int queue)
{
	const long header = sizeof(struct virtio_net_hdr);
	struct ring *ring = &memory.rings[queue];

	while (ring->seen != __atomic_load_n(&ring->used.next, __ATOMIC_ACQUIRE)) {
		struct vring_used_elem used = ring->used.ring[ring->seen++ % RING];

		if (queue == RX && turn_round(memory.buffers[used.id] + header, used.len - header))
			offer(TX, used.id, used.len);
		else
			offer(RX, used.id, ROOM);
	}
}

static void reflect_by_vhost(int tap)
{
	struct vhost_memory *map = calloc(1, sizeof(*map) + sizeof(map->regions[0]));
	int vhost = CHECK(open("/dev/vhost-net", O_RDWR)), call = CHECK(eventfd(0, 0));
	uint64_t features = 1ULL << VHOST_NET_F_VIRTIO_NET_HDR, count;

	map->nregions = 1;
	map->regions[0] = (struct vhost_memory_region){ (uintptr_t)&memory, sizeof(memory),
							(uintptr_t)&memory };
	CHECK(ioctl(vhost, VHOST_SET_OWNER));
	CHECK(ioctl(vhost, VHOST_SET_FEATURES, &features));
	CHECK(ioctl(vhost, VHOST_SET_MEM_TABLE, map));
	free(map);
	for (int id = 0; id < RING; id++)
		offer(RX, id, ROOM);
	start_ring(vhost, RX, tap, call);
	start_ring(vhost, TX, tap, call);

	do {
		take_used(TX);
		take_used(RX);
		eventfd_write(memory.rings[TX].kick, 1);
		eventfd_write(memory.rings[RX].kick, 1);
	} while (!eventfd_read(call, &count));
}

static void ask(const char *address, long count)
{
	struct sockaddr_in to = { AF_INET, htons(7), { inet_addr(address) } };
	int fd = CHECK(socket(AF_INET, SOCK_DGRAM, 0));

	CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 20 },
			 sizeof(struct timeval)));
	CHECK(connect(fd, (struct sockaddr *)&to, sizeof(to)));
	for (long i = 0; i < count + WINDOW; i++) {
		if (i >= WINDOW)
			CHECK(recv(fd, memory.buffers[0], ROOM, 0));
		if (i < count)
			CHECK(send(fd, memory.buffers[0], PAYLOAD, 0));
	}
	printf("frame_bytes=%ld\n", count * (PAYLOAD + HEADERS));
}

int main(int argc, char **argv)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	long length;
	int tap;

	if (argc < 3)
		errx(2, "usage: tap-echo tap|vhost DEVICE, or tap-echo client ADDRESS COUNT");
	if (!strcmp(argv[1], "client")) {
		ask(argv[2], number_arg(argc, argv, 3, 1000));
		return 0;
	}

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", argv[2]);
	tap = CHECK(open("/dev/net/tun", O_RDWR));
	CHECK(ioctl(tap, TUNSETIFF, &request));
	if (!strcmp(argv[1], "vhost"))
		reflect_by_vhost(tap);
	while ((length = read(tap, memory.buffers[0], ROOM)) > 0)
		if (turn_round(memory.buffers[0], length))
			CHECK(write(tap, memory.buffers[0], length));
	err(1, "the tap failed");
}
