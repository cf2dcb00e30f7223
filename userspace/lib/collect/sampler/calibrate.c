// SPDX-License-Identifier: GPL-2.0-only
/* Measures the CPU time that sendfile() needs on top of the transmission itself. */
#include <math.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "collect/sampler/calibrate.h"

/*
 * Both sizes fit in one loopback packet, so a corked socket sends nothing until it is
 * uncorked.
 */
#define SMALL_BYTES 512
#define LARGE_BYTES 28672
#define ROUNDS 301

struct bench {
	int file, sender, receiver;
	char data[LARGE_BYTES];
	bool failed;
};

bool set_device_up(int fd, const char *name)
{
	struct ifreq call = { .ifr_flags = IFF_UP };

	APPEND(call.ifr_name, "%s", name);
	return !ioctl(fd, SIOCSIFFLAGS, &call);
}

static void cork(struct bench *b, int on)
{
	b->failed |= !!setsockopt(b->sender, IPPROTO_TCP, TCP_CORK, &on, sizeof(on));
}

/*
 * Times one transfer until the receiver has discarded it. sendfile() is inside the timed
 * part and send() is not, so the difference between the two kinds of round is sendfile's
 * cost.
 */
static double time_round(struct bench *b, bool from_file, ssize_t size)
{
	int64_t start;

	cork(b, 1);
	b->failed |= !from_file && send(b->sender, b->data, size, MSG_NOSIGNAL) != size;
	start = monotonic_ns();
	b->failed |= from_file && sendfile(b->sender, b->file, &(off_t){ 0 }, size) != size;
	cork(b, 0);
	b->failed |= recv(b->receiver, NULL, size, MSG_TRUNC | MSG_WAITALL) != size;
	return (double)(monotonic_ns() - start);
}

/* The median ignores rounds that were disturbed by interrupts or other tasks. */
static double added_ns(struct bench *b, ssize_t size)
{
	double added[ROUNDS] = {};

	for (size_t i = 0; i < ROUNDS && !b->failed; i++)
		added[i] = time_round(b, true, size) - time_round(b, false, size);
	return median_of(added, ROUNDS);
}

static bool connect_sockets(struct bench *b, int listener)
{
	struct sockaddr_in at = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct timeval timeout = { 1 };

	if (!set_device_up(listener, "lo") || bind(listener, (struct sockaddr *)&at, sizeof(at)) ||
	    listen(listener, 1) ||
	    getsockname(listener, (struct sockaddr *)&at, &(socklen_t){ sizeof(at) }) ||
	    setsockopt(b->sender, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) ||
	    connect(b->sender, (struct sockaddr *)&at, sizeof(at)))
		return false;
	b->receiver = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	return !setsockopt(b->receiver, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
}

static void calibrate_sendfile(struct calibration *result, int listener)
{
	struct bench b = { memfd_create("laws", MFD_CLOEXEC),
			   socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), -1 };

	if (write(b.file, b.data, LARGE_BYTES) == LARGE_BYTES && connect_sockets(&b, listener)) {
		double large = added_ns(&b, LARGE_BYTES), small = added_ns(&b, SMALL_BYTES);

		if (!b.failed && small > 0) {
			result->sendfile_call = small;
			result->sendfile_byte = fmax(large - small, 0) /
						(LARGE_BYTES - SMALL_BYTES);
		}
	}
	close(b.file);
	close(b.sender);
	close(b.receiver);
}

/* Only this thread enters the new namespace, which is destroyed when the thread ends. */
static void *calibration_thread(void *data)
{
	struct calibration *result = data;
	int fd = unshare(CLONE_NEWNET) ? -1 : socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return NULL;
	calibrate_sendfile(result, fd);
	result->gro_frame = calibrate_gro(fd);
	close(fd);
	return NULL;
}

struct calibration calibrate(void)
{
	struct calibration result = {};
	pthread_t thread;

	if (!pthread_create(&thread, NULL, calibration_thread, &result))
		pthread_join(thread, NULL);
	return result;
}
