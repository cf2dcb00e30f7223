/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BASE_WORKER_H
#define LAWS_RDMA_BASE_WORKER_H

/* A background thread with a small stack, which another thread can ask to stop. */
#include <pthread.h>
#include <stdbool.h>

struct worker {
	pthread_t thread;
	int stop; /* an eventfd that becomes readable when the thread must return */
};

void worker_start(struct worker *worker, void *(*work)(void *), void *argument);

/* Asks the thread to stop, and waits until it has. */
void worker_stop(struct worker *worker);

/* For the thread itself. Returns true once @fd is readable, or false if the thread must stop. */
bool worker_wait(const struct worker *worker, int fd);

#endif /* LAWS_RDMA_BASE_WORKER_H */
