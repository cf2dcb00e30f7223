/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers for the workloads. Each keeps its own counts, which tests compare with those of laws. */
#ifndef LAWS_WORKLOAD_H
#define LAWS_WORKLOAD_H

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call)                           \
	({                                    \
		__auto_type checked = (call); \
		if (checked < 0)              \
			err(1, "%s", #call);  \
		checked;                      \
	})

struct listener {
	int fd, family, protocol;
	struct sockaddr_storage address;
	socklen_t length;
};

static inline long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Returns the number of instructions run. It varies, to avoid aliasing with a sampling profiler. */
static inline long run_instructions(long mean)
{
	static unsigned long seed = 1;
	long count, total;

	seed = seed * 6364136223846793005UL + 1442695040888963407UL;
	count = (long)(seed >> 33) % (mean + 1);
	total = 2 * count;
	if (!count)
		return 0;
#if defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(count) : : "cc");
#elif defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(count) : : "cc");
#else
#error "no loop of known length for this architecture"
#endif
	return total;
}

#define LAPS 10

/* The median time of ten equal laps leaves out start-up, and any background work. */
struct laps {
	long length, count;
	long long begun, ns[LAPS];
};

/*
 * With REST=N in the environment, sleeps N times as long as the work since the last rest took, and
 * 2 s at most. That makes a load light however slow the guest is.
 */
static inline void rest(void)
{
	static long long times = -1, woke, ns;

	if (times < 0)
		times = strtol(getenv("REST") ?: "0", NULL, 10);
	if (!times)
		return;
	ns = woke ? (now_ns() - woke) * times : 0;
	usleep(ns < 2000000000 ? ns / 1000 : 2000000);
	woke = now_ns();
}

/* Call before each request, and once after the last. */
static inline void mark_request(struct laps *laps, long done)
{
	long long now;

	rest();
	if (!laps->length || done % laps->length)
		return;
	now = now_ns();
	if (done && laps->count < LAPS)
		laps->ns[laps->count++] = now - laps->begun;
	laps->begun = now;
}

static inline int by_time(const void *left, const void *right)
{
	long long x = *(const long long *)left, y = *(const long long *)right;

	return (x > y) - (x < y);
}

static inline void print_typical(struct laps *laps)
{
	qsort(laps->ns, laps->count, sizeof(laps->ns[0]), by_time);
	if (laps->count)
		printf("request_ns=%lld\n", laps->ns[laps->count / 2] / laps->length);
}

static inline long number_arg(int argc, char **argv, int index, long otherwise)
{
	return index < argc ? strtol(argv[index], NULL, 10) : otherwise;
}

static inline struct listener listen_on_loopback(int family, int protocol)
{
	struct listener l = { .family = family, .protocol = protocol, .length = sizeof(l.address) };

	l.fd = CHECK(socket(family, SOCK_STREAM, protocol));
	l.address.ss_family = family;
	if (family == AF_INET)
		((struct sockaddr_in *)&l.address)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	else
		((struct sockaddr_in6 *)&l.address)->sin6_addr = in6addr_loopback;
	CHECK(bind(l.fd, (struct sockaddr *)&l.address, l.length));
	CHECK(getsockname(l.fd, (struct sockaddr *)&l.address, &l.length));
	CHECK(listen(l.fd, 4096));
	return l;
}

static inline int connect_to(const struct listener *l)
{
	int fd = CHECK(socket(l->family, SOCK_STREAM, l->protocol));

	CHECK(connect(fd, (const struct sockaddr *)&l->address, l->length));
	return fd;
}

static inline void connect_pair(const struct listener *l, int fds[2])
{
	fds[0] = connect_to(l);
	fds[1] = CHECK(accept(l->fd, NULL, NULL));
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 65536);
	if (pthread_create(&thread, &attributes, run, argument))
		errx(1, "cannot start a thread");
	pthread_attr_destroy(&attributes);
	return thread;
}

#endif /* LAWS_WORKLOAD_H */
