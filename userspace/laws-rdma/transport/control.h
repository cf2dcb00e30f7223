/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_CONTROL_H
#define LAWS_RDMA_TRANSPORT_CONTROL_H

/*
 * The control connection: a TCP connection between the client and one server session. It sets up
 * tests and carries no measured traffic. Numbers are big-endian.
 *
 * Each side first sends a hello: the 8 bytes "LAWSRDMA" and its protocol version in 32 bits. The
 * format of the hello will never change, and the two versions must be equal. Frames follow, each
 * with a 32-bit type, a 32-bit length in bytes and a body:
 *
 *   1. The server sends a struct adapter_caps.
 *   2. The client sends a struct test_spec, and both sides run that test.
 *   3. Step 2 repeats until the client sends FRAME_GOODBYE.
 *
 * If the server has CAP_TAKES_PATH, the first test_spec is of the kind TEST_SET_PATH.
 *
 * The receiver always knows how many words to expect, and rejects a frame of any other length.
 */
#include <pthread.h>

#include "laws-rdma/transport/address.h"

#define CONTROL_VERSION 1
#define MAX_FRAME_WORDS 1024

enum frame_type {
	FRAME_WORDS = 1, /* an array of 64-bit words */
	FRAME_ERROR = 2, /* text that says why the sender is exiting */
	FRAME_GOODBYE = 3,
};

struct control {
	int fd;
	struct sentence peer;
	pthread_mutex_t read_lock; /* the watchdog thread also reads, after a hang-up */
};

void control_open(struct control *control, int fd, const char *peer);
void control_close(struct control *control);

void control_send_hello(struct control *control);
void control_check_hello(struct control *control);

/* These transfer one frame of 64-bit words. @size is in bytes. */
void control_send(struct control *control, const void *words, size_t size);
void control_receive(struct control *control, void *words, size_t size);

/* Like control_receive(), but returns false if the peer sent FRAME_GOODBYE instead. */
bool control_receive_or_end(struct control *control, void *words, size_t size);

/* These never block or fail. */
void control_send_error(struct control *control, const char *message);
void control_send_goodbye(struct control *control);

/*
 * Call this after the peer has closed the connection. It exits with the peer's error message, or
 * with a general one. It returns if the peer said goodbye or if another thread is reading.
 */
void control_check_hangup(struct control *control);

#endif /* LAWS_RDMA_TRANSPORT_CONTROL_H */
