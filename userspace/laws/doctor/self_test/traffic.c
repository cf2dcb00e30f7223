// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "laws/doctor/self_test/traffic.h"

#define PING_BYTES 64
#define MAX_TCP_BYTES 65536
#define MAX_UDP_BYTES 9000
#define TIMEOUT_S 3 /* for packets that a firewall drops */

/* A lap is much shorter than a time slice, so other tasks and interrupts disturb few laps. */
#define TRIPS_PER_LAP 8
#define MIN_LAPS 5

static bool set_timeout(int fd, int option)
{
	return !setsockopt(fd, SOL_SOCKET, option, &(struct timeval){ TIMEOUT_S },
			   sizeof(struct timeval));
}

/* Returns a socket on a free port of 127.0.0.1, or -1. */
static int bound_socket(int type, struct sockaddr_in *at)
{
	int fd = socket(AF_INET, type, 0);

	*at = (struct sockaddr_in){ AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	if (fd < 0 || bind(fd, (struct sockaddr *)at, sizeof(*at)) ||
	    getsockname(fd, (struct sockaddr *)at, &(socklen_t){ sizeof(*at) }))
		return -1;
	return fd;
}

/* Another program could connect to the port first. */
static int accept_from(int listener, const struct sockaddr_in *client)
{
	for (;;) {
		struct sockaddr_in peer = {};
		int fd = accept(listener, (struct sockaddr *)&peer, &(socklen_t){ sizeof(peer) });

		if (fd < 0 || (peer.sin_port == client->sin_port &&
			       peer.sin_addr.s_addr == client->sin_addr.s_addr))
			return fd;
		close(fd);
	}
}

static bool tune_tcp(int fd)
{
	return fd >= 0 && !setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)) &&
	       !setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
			   sizeof(struct linger));
}

static bool open_tcp(int fds[2])
{
	struct sockaddr_in server, client;
	int listener = bound_socket(SOCK_STREAM, &server);

	if (listener < 0 || listen(listener, 4))
		return false;
	fds[0] = bound_socket(SOCK_STREAM, &client);
	if (!tune_tcp(fds[0]) || !set_timeout(fds[0], SO_SNDTIMEO) ||
	    connect(fds[0], (struct sockaddr *)&server, sizeof(server)))
		return false;
	/* A timeout would add a timer to every receive, and the new socket would inherit one. */
	fds[1] = accept_from(listener, &client);
	return tune_tcp(fds[1]) && !close(listener);
}

static bool open_udp(int fds[2])
{
	struct sockaddr_in at[2];

	for (int i = 0; i < 2; i++) {
		fds[i] = bound_socket(SOCK_DGRAM, &at[i]);
		if (fds[i] < 0)
			return false;
	}
	return !connect(fds[0], (struct sockaddr *)&at[1], sizeof(at[1])) &&
	       !connect(fds[1], (struct sockaddr *)&at[0], sizeof(at[0])) &&
	       set_timeout(fds[1], SO_RCVTIMEO);
}

bool loopback_open(struct loopback *sockets)
{
	return open_tcp(sockets->tcp) && open_udp(sockets->udp);
}

/* Adds the result of a call to @total. */
static bool count(ssize_t moved, uint64_t *total)
{
	if (!moved)
		errno = ECONNRESET;
	*total += moved > 0 ? moved : 0;
	return moved > 0;
}

static bool receive_all(int fd, char *buffer, size_t size, uint64_t *bytes)
{
	uint64_t end = bytes[TCP_RECEIVED] + size;

	while (bytes[TCP_RECEIVED] < end) {
		size_t left = end - bytes[TCP_RECEIVED];

		if (!count(recv(fd, buffer + size - left, left, 0), &bytes[TCP_RECEIVED]))
			return false;
	}
	return true;
}

static bool send_ping(int fd, const char *message, uint64_t *bytes)
{
	return count(send(fd, message, PING_BYTES, MSG_NOSIGNAL), &bytes[TCP_SENT]);
}

/* The first byte tells the server whether this is the last message. */
static bool round_trip(int fd, bool last, uint64_t *bytes)
{
	char message[PING_BYTES] = { (char)last };

	return send_ping(fd, message, bytes) && receive_all(fd, message, PING_BYTES, bytes);
}

bool ping_pong_client(const struct loopback *sockets, int64_t deadline_ns, struct ping_pong *result,
		      uint64_t *bytes)
{
	double *laps = NULL;
	size_t nr_laps = 0;
	bool ok = true;

	for (int64_t now = monotonic_ns(); ok && now < deadline_ns;) {
		int64_t start = now;

		for (int i = 0; ok && i < TRIPS_PER_LAP; i++)
			ok = round_trip(sockets->tcp[0], false, bytes);
		now = monotonic_ns();
		*PUSH(laps, nr_laps) = (double)(now - start) / TRIPS_PER_LAP;
	}
	ok = ok && round_trip(sockets->tcp[0], true, bytes);
	result->round_trips = nr_laps * TRIPS_PER_LAP + 1;
	/* The median is 0 if the clock is coarser than a lap. */
	result->round_trip_ns = nr_laps >= MIN_LAPS ? median_of(laps, nr_laps) : NAN;
	if (result->round_trip_ns == 0)
		result->round_trip_ns = NAN;
	free(laps);
	return ok;
}

bool ping_pong_server(const struct loopback *sockets, uint64_t *bytes)
{
	char message[PING_BYTES] = {};

	while (!message[0])
		if (!receive_all(sockets->tcp[1], message, PING_BYTES, bytes) ||
		    !send_ping(sockets->tcp[1], message, bytes))
			return false;
	return true;
}

/* One thread serves both ends, so a send must not wait. A peek must not count as payload. */
static bool send_over_tcp(const int fds[2], char *buffer, size_t size, uint64_t *bytes)
{
	uint64_t before = bytes[TCP_SENT], peeked = 0;

	return count(send(fds[0], buffer, size, MSG_NOSIGNAL | MSG_DONTWAIT), &bytes[TCP_SENT]) &&
	       count(recv(fds[1], buffer, size, MSG_PEEK), &peeked) &&
	       receive_all(fds[1], buffer, bytes[TCP_SENT] - before, bytes);
}

static bool send_over_udp(const int fds[2], char *buffer, size_t size, uint64_t *bytes)
{
	ssize_t received;

	if (!count(send(fds[0], buffer, size, 0), &bytes[UDP_SENT]))
		return false;
	do
		received = recv(fds[1], buffer, size, 0);
	while (received < 0 && errno == EINTR);
	return count(received, &bytes[UDP_RECEIVED]);
}

bool send_assorted(const struct loopback *sockets, uint64_t *bytes)
{
	static const size_t sizes[] = { 1, 100, 1448, MAX_UDP_BYTES, MAX_TCP_BYTES };
	char buffer[MAX_TCP_BYTES] = {};

	for_each(size, sizes, ARRAY_SIZE(sizes))
		if (!send_over_tcp(sockets->tcp, buffer, *size, bytes) ||
		    (*size <= MAX_UDP_BYTES && !send_over_udp(sockets->udp, buffer, *size, bytes)))
			return false;
	return true;
}
