// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/base/worker.h"

#define STACK_BYTES ((size_t)256 * 1024)

void worker_start(struct worker *worker, void *(*work)(void *), void *argument)
{
	pthread_attr_t attributes;
	int err;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	worker->stop = eventfd(0, EFD_CLOEXEC);
	err = worker->stop < 0 ? errno :
				 pthread_create(&worker->thread, &attributes, work, argument);
	if (err)
		fatal("cannot start a thread: %s; raise 'ulimit -u' and 'ulimit -n'",
		      strerror(err));
	pthread_attr_destroy(&attributes);
}

void worker_stop(struct worker *worker)
{
	eventfd_write(worker->stop, 1);
	pthread_join(worker->thread, NULL);
	close(worker->stop);
}

bool worker_wait(const struct worker *worker, int fd)
{
	struct pollfd fds[] = { { worker->stop, POLLIN }, { fd, POLLIN } };

	while (poll(fds, ARRAY_SIZE(fds), -1) <= 0)
		;
	return !fds[0].revents;
}
