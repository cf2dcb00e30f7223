/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_CONTROL_H
#define LAWS_RDMA_TRANSPORT_CONTROL_H

/*
 * The TCP connection between a client and one session of a server. It sets measurements up and
 * carries none of what is measured. Numbers are big-endian.
 *
 * Each side starts with the 8 bytes "LAWSRDMA" and its version in 32 bits; that much will never
 * change, and the versions must be equal. Frames follow: a type and a length in bytes, 32 bits
 * each, then the body. The server's first frame is a struct abilities. The client then sends a
 * struct test_spec, both do what that job does, and so on until the client says goodbye. The receiver
 * always knows how many words are due, and refuses any other number.
 */
#include <pthread.h>

#include "laws-rdma/transport/address.h"

#define CONTROL_VERSION 1
#define MAX_FRAME_WORDS 1024

enum frame_type {
	FRAME_WORDS = 1, /* 64 bits each */
	FRAME_ERROR = 2, /* text: why the sender gives up */
	FRAME_GOODBYE = 3,
};

struct control {
	int fd;
	struct address_text peer;
	pthread_mutex_t reading;
};

void control_open(struct control *control, int fd, const char *peer);
void control_close(struct control *control);

void control_send_hello(struct control *control);
void control_check_hello(struct control *control);

void control_send(struct control *control, const void *words, size_t size);
void control_receive(struct control *control, void *words, size_t size);

/* The same, but returns false if the peer says goodbye instead. */
bool control_receive_or_end(struct control *control, void *words, size_t size);

/* These never block or fail. */
void control_send_error(struct control *control, const char *message);
void control_send_goodbye(struct control *control);

/* After a hang-up: gives up with the peer's reason, unless it said goodbye or is being read. */
void control_check_hangup(struct control *control);

#endif /* LAWS_RDMA_TRANSPORT_CONTROL_H */
