// SPDX-License-Identifier: GPL-2.0-only
/* What sendfile costs beyond the sending that write() would cause too. */
#include <math.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "collect/sampler/calibrate.h"

/* Both fit in one of loopback's packets, so that a corked socket sends nothing. */
#define SMALL 512
#define LARGE 28672
#define ROUNDS 301

struct bench {
	int file, sender, receiver;
	char data[LARGE];
	bool failed;
};

bool set_device_up(int fd, const char *name)
{
	struct ifreq call = { .ifr_flags = IFF_UP };

	append(call.ifr_name, sizeof(call.ifr_name), "%s", name);
	return !ioctl(fd, SIOCSIFFLAGS, &call);
}

static void cork(struct bench *b, int on)
{
	b->failed |= !!setsockopt(b->sender, IPPROTO_TCP, TCP_CORK, &on, sizeof(on));
}

/* The time from the call, or for write() from after it, until the data has been thrown away. */
static double time_round(struct bench *b, bool from_file, ssize_t size)
{
	int64_t begun;

	cork(b, 1);
	b->failed |= !from_file && send(b->sender, b->data, size, MSG_NOSIGNAL) != size;
	begun = monotonic_ns();
	b->failed |= from_file && sendfile(b->sender, b->file, &(off_t){ 0 }, size) != size;
	cork(b, 0);
	b->failed |= recv(b->receiver, NULL, size, MSG_TRUNC | MSG_WAITALL) != size;
	return (double)(monotonic_ns() - begun);
}

static int rising(const void *left, const void *right)
{
	double x = *(const double *)left, y = *(const double *)right;

	return (x > y) - (x < y);
}

/* The median passes over interrupts and other tasks. */
static double added_ns(struct bench *b, ssize_t size)
{
	double added[ROUNDS] = {};

	for (size_t i = 0; i < ROUNDS && !b->failed; i++)
		added[i] = time_round(b, true, size) - time_round(b, false, size);
	qsort(added, ROUNDS, sizeof(*added), rising);
	return added[ROUNDS / 2];
}

static bool connect_ends(struct bench *b, int listener)
{
	struct sockaddr_in at = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct timeval patience = { 1 };

	if (!set_device_up(listener, "lo") || bind(listener, (struct sockaddr *)&at, sizeof(at)) ||
	    listen(listener, 1) ||
	    getsockname(listener, (struct sockaddr *)&at, &(socklen_t){ sizeof(at) }) ||
	    setsockopt(b->sender, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) ||
	    connect(b->sender, (struct sockaddr *)&at, sizeof(at)))
		return false;
	b->receiver = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	return !setsockopt(b->receiver, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
}

static void calibrate_sendfile(struct calibration *result, int listener)
{
	struct bench b = { memfd_create("laws", MFD_CLOEXEC),
			   socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), -1 };

	if (write(b.file, b.data, LARGE) == LARGE && connect_ends(&b, listener)) {
		double large = added_ns(&b, LARGE), small = added_ns(&b, SMALL);

		if (!b.failed && small > 0) {
			result->sendfile_call = small;
			result->sendfile_byte = fmax(large - small, 0) / (LARGE - SMALL);
		}
	}
	close(b.file);
	close(b.sender);
	close(b.receiver);
}

/* The namespace is this thread's alone, and ends with it. */
static void *run(void *data)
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

	if (!pthread_create(&thread, NULL, run, &result))
		pthread_join(thread, NULL);
	return result;
}
