/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RING_H
#define LAWS_RING_H

#include <errno.h>
#include <liburing.h>

/* Runs one request, which @prepare sets up as liburing's functions do, and returns its result. */
#define ON_RING(ring, prepare, ...) (prepare(io_uring_get_sqe(ring), __VA_ARGS__), finish(ring))

static inline long finish(struct io_uring *ring)
{
	struct io_uring_cqe *completion;
	long result = 0;
	int more = 1;

	io_uring_submit(ring);
	while (more && !io_uring_wait_cqe(ring, &completion)) {
		if (!(completion->flags & IORING_CQE_F_NOTIF))
			result = completion->res;
		more = (int)(completion->flags & IORING_CQE_F_MORE);
		io_uring_cqe_seen(ring, completion);
	}
	errno = (int)-result;
	return result;
}

#endif /* LAWS_RING_H */
