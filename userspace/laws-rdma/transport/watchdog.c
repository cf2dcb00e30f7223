// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/base/limits.h"
#include "laws-rdma/base/worker.h"
#include "laws-rdma/transport/watchdog.h"

#define TICK_MS 250

atomic_bool watchdog_fed;

static struct {
	struct worker worker;
	struct control *controls;
	size_t count;
	int64_t timeout_ns;
} dog;

static _Noreturn void time_out(void)
{
	fatal("%s did not answer for %g s; check that it is alive and that RDMA packets reach it (try ibv_rc_pingpong), or raise --timeout",
	      dog.count == 1 ? dog.controls->peer.text : "a peer",
	      (double)dog.timeout_ns / NS_PER_S);
}

static void *watch(void *unused)
{
	struct pollfd fds[1 + MAX_PEERS] = { { dog.worker.stop, POLLIN } };
	int64_t fed = monotonic_ns();

	for (size_t i = 0; i < dog.count; i++)
		fds[1 + i] = (struct pollfd){ dog.controls[i].fd, POLLRDHUP };
	for (;;) {
		/* A hang-up stays visible, so look for one only once a tick. */
		if (poll(fds, 1, TICK_MS) > 0)
			return NULL;
		if (poll(fds + 1, dog.count, 0) > 0)
			for (size_t i = 0; i < dog.count; i++)
				if (fds[1 + i].revents)
					control_check_hangup(&dog.controls[i]);
		if (atomic_exchange(&watchdog_fed, false))
			fed = monotonic_ns();
		else if (monotonic_ns() - fed > dog.timeout_ns)
			time_out();
	}
}

void watchdog_start(struct control *controls, size_t count, int64_t timeout_ns)
{
	dog.controls = controls;
	dog.count = count;
	dog.timeout_ns = timeout_ns;
	worker_start(&dog.worker, watch, NULL);
}

void watchdog_stop(void)
{
	worker_stop(&dog.worker);
}
