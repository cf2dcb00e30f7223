// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/transport/control.h"

#define MAGIC "LAWSRDMA"

struct hello {
	char magic[sizeof(MAGIC) - 1];
	uint32_t version;
};

struct frame {
	uint32_t type, length;
	uint64_t words[MAX_FRAME_WORDS];
};

#define HEADER_BYTES offsetof(struct frame, words)

void control_open(struct control *control, int fd, const char *peer)
{
	int on = 1;

	*control = (struct control){ .fd = fd, .read_lock = PTHREAD_MUTEX_INITIALIZER };
	APPEND(control->peer.text, "%s", peer);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
}

void control_close(struct control *control)
{
	close(control->fd);
	control->fd = -1;
}

static _Noreturn void connection_lost(const struct control *control)
{
	fatal("%s closed the connection during the run; check whether laws-rdma is still running there, and what it printed",
	      control->peer.text);
}

static _Noreturn void protocol_error(const struct control *control)
{
	fatal("%s sent an invalid message; run the same version of laws-rdma at both ends",
	      control->peer.text);
}

/* This needs no timeout, because the watchdog ends the process if the peer stays silent. */
static void read_all(const struct control *control, void *buffer, size_t size)
{
	while (size) {
		ssize_t got = recv(control->fd, buffer, size, MSG_WAITALL);

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			connection_lost(control);
		buffer = (char *)buffer + got;
		size -= got;
	}
}

static void read_frame(const struct control *control, struct frame *frame)
{
	read_all(control, frame, HEADER_BYTES);
	frame->type = be32toh(frame->type);
	frame->length = be32toh(frame->length);
	if (frame->type < FRAME_WORDS || frame->type > FRAME_GOODBYE ||
	    frame->length > sizeof(frame->words))
		protocol_error(control);
	read_all(control, frame->words, frame->length);
	if (frame->type == FRAME_ERROR)
		fatal("%s failed: %.*s", control->peer.text, (int)frame->length,
		      (const char *)frame->words);
}

static bool write_frame(const struct control *control, struct frame *frame, enum frame_type type,
			size_t size, int flags)
{
	frame->type = htobe32(type);
	frame->length = htobe32(size);
	return send(control->fd, frame, HEADER_BYTES + size, MSG_NOSIGNAL | flags) ==
	       (ssize_t)(HEADER_BYTES + size);
}

void control_send_hello(struct control *control)
{
	struct hello hello = { .version = htobe32(CONTROL_VERSION) };

	memcpy(hello.magic, MAGIC, sizeof(hello.magic));
	/* The next read detects a failure, and reports the peer's reason if it sent one. */
	send(control->fd, &hello, sizeof(hello), MSG_NOSIGNAL);
}

void control_check_hello(struct control *control)
{
	struct hello hello;

	pthread_mutex_lock(&control->read_lock);
	read_all(control, &hello, sizeof(hello));
	if (memcmp(hello.magic, MAGIC, sizeof(hello.magic)) != 0)
		fatal("%s is not laws-rdma; check the address and the port", control->peer.text);
	if (be32toh(hello.version) != CONTROL_VERSION)
		fatal("%s uses protocol version %u, but this laws-rdma uses version %d; install the same release at both ends",
		      control->peer.text, be32toh(hello.version), CONTROL_VERSION);
	pthread_mutex_unlock(&control->read_lock);
}

void control_send(struct control *control, const void *words, size_t size)
{
	struct frame frame;

	memcpy(frame.words, words, size);
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		frame.words[i] = htobe64(frame.words[i]);
	if (write_frame(control, &frame, FRAME_WORDS, size, 0))
		return;
	control_check_hangup(control);
	connection_lost(control);
}

bool control_receive_or_end(struct control *control, void *words, size_t size)
{
	struct frame frame;

	pthread_mutex_lock(&control->read_lock);
	read_frame(control, &frame);
	/* Keep the lock after a goodbye, so that the watchdog ignores the hang-up that follows. */
	if (frame.type == FRAME_GOODBYE)
		return false;
	pthread_mutex_unlock(&control->read_lock);
	if (frame.length != size)
		protocol_error(control);
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		frame.words[i] = be64toh(frame.words[i]);
	memcpy(words, frame.words, size);
	return true;
}

void control_receive(struct control *control, void *words, size_t size)
{
	if (!control_receive_or_end(control, words, size))
		connection_lost(control);
}

void control_send_error(struct control *control, const char *message)
{
	size_t length = strnlen(message, sizeof(struct error));
	struct frame frame;

	memcpy(frame.words, message, length);
	write_frame(control, &frame, FRAME_ERROR, length, MSG_DONTWAIT);
}

void control_send_goodbye(struct control *control)
{
	struct frame frame;

	write_frame(control, &frame, FRAME_GOODBYE, 0, MSG_DONTWAIT);
}

static bool ends_with_goodbye(const struct control *control)
{
	const uint32_t goodbye[] = { htobe32(FRAME_GOODBYE), 0 };
	char unread[sizeof(struct frame)];
	ssize_t size = recv(control->fd, unread, sizeof(unread), MSG_PEEK | MSG_DONTWAIT);

	return size >= (ssize_t)HEADER_BYTES &&
	       !memcmp(unread + size - HEADER_BYTES, goodbye, HEADER_BYTES);
}

void control_check_hangup(struct control *control)
{
	struct frame frame;

	if (pthread_mutex_trylock(&control->read_lock))
		return;
	/* read_frame() exits at an error frame, or at the end of the stream. */
	if (!ends_with_goodbye(control))
		for (;;)
			read_frame(control, &frame);
	pthread_mutex_unlock(&control->read_lock);
}
