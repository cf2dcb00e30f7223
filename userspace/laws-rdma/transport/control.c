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

#define HEADER offsetof(struct frame, words)

void control_open(struct control *control, int fd, const char *peer)
{
	int on = 1;

	*control = (struct control){ .fd = fd, .reading = PTHREAD_MUTEX_INITIALIZER };
	append(control->peer.text, sizeof(control->peer.text), "%s", peer);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
}

void control_close(struct control *control)
{
	close(control->fd);
	control->fd = -1;
}

static _Noreturn void lost(const struct control *control)
{
	fatal("%s went away in the middle of the run; see whether laws-rdma still runs there, and what it printed",
	      control->peer.text);
}

static _Noreturn void malformed(const struct control *control)
{
	fatal("%s broke the protocol; run the same version of laws-rdma at both ends",
	      control->peer.text);
}

/* The watchdog sees to it that this does not wait for ever. */
static void read_all(const struct control *control, void *buffer, size_t size)
{
	while (size) {
		ssize_t got = recv(control->fd, buffer, size, MSG_WAITALL);

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			lost(control);
		buffer = (char *)buffer + got;
		size -= got;
	}
}

static void read_frame(const struct control *control, struct frame *frame)
{
	read_all(control, frame, HEADER);
	frame->type = be32toh(frame->type);
	frame->length = be32toh(frame->length);
	if (frame->type < FRAME_WORDS || frame->type > FRAME_GOODBYE ||
	    frame->length > sizeof(frame->words))
		malformed(control);
	read_all(control, frame->words, frame->length);
	if (frame->type == FRAME_ERROR)
		fatal("%s gave up: %.*s", control->peer.text, (int)frame->length,
		      (const char *)frame->words);
}

static bool write_frame(const struct control *control, struct frame *frame, enum frame_type type,
			size_t size, int flags)
{
	frame->type = htobe32(type);
	frame->length = htobe32(size);
	return send(control->fd, frame, HEADER + size, MSG_NOSIGNAL | flags) ==
	       (ssize_t)(HEADER + size);
}

void control_send_hello(struct control *control)
{
	struct hello hello = { .version = htobe32(CONTROL_VERSION) };

	memcpy(hello.magic, MAGIC, sizeof(hello.magic));
	/* A failure shows at the next read, with the peer's reason if it gave one. */
	send(control->fd, &hello, sizeof(hello), MSG_NOSIGNAL);
}

void control_check_hello(struct control *control)
{
	struct hello hello;

	pthread_mutex_lock(&control->reading);
	read_all(control, &hello, sizeof(hello));
	if (memcmp(hello.magic, MAGIC, sizeof(hello.magic)) != 0)
		fatal("%s is not laws-rdma; check the address and the port", control->peer.text);
	if (be32toh(hello.version) != CONTROL_VERSION)
		fatal("%s speaks version %u of the protocol, and this laws-rdma version %d; install the same release at both ends",
		      control->peer.text, be32toh(hello.version), CONTROL_VERSION);
	pthread_mutex_unlock(&control->reading);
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
	lost(control);
}

bool control_receive_or_end(struct control *control, void *words, size_t size)
{
	struct frame frame;

	pthread_mutex_lock(&control->reading);
	read_frame(control, &frame);
	/* There is nothing more to read, so the lock stays taken. */
	if (frame.type == FRAME_GOODBYE)
		return false;
	pthread_mutex_unlock(&control->reading);
	if (frame.length != size)
		malformed(control);
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		frame.words[i] = be64toh(frame.words[i]);
	memcpy(words, frame.words, size);
	return true;
}

void control_receive(struct control *control, void *words, size_t size)
{
	if (!control_receive_or_end(control, words, size))
		lost(control);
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

static bool goodbye_is_last(const struct control *control)
{
	const uint32_t goodbye[] = { htobe32(FRAME_GOODBYE), 0 };
	char unread[sizeof(struct frame)];
	ssize_t size = recv(control->fd, unread, sizeof(unread), MSG_PEEK | MSG_DONTWAIT);

	return size >= (ssize_t)HEADER && !memcmp(unread + size - HEADER, goodbye, HEADER);
}

void control_check_hangup(struct control *control)
{
	struct frame frame;

	if (pthread_mutex_trylock(&control->reading))
		return;
	if (!goodbye_is_last(control))
		for (;;)
			read_frame(control, &frame);
	pthread_mutex_unlock(&control->reading);
}
