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
} watchdog;

static _Noreturn void time_out(void)
{
	fatal("%s did not answer for %g s; check that it is alive and that RDMA packets reach it (try ibv_rc_pingpong), or raise --timeout",
	      watchdog.count == 1 ? watchdog.controls->peer.text : "a peer",
	      (double)watchdog.timeout_ns / NS_PER_S);
}

static void *watch(void *unused)
{
	struct pollfd fds[1 + MAX_PEERS] = { { watchdog.worker.stop, POLLIN } };
	int64_t last_progress = monotonic_ns();

	for (size_t i = 0; i < watchdog.count; i++)
		fds[1 + i] = (struct pollfd){ watchdog.controls[i].fd, POLLRDHUP };
	for (;;) {
		/* Look for hang-ups only once a tick: POLLRDHUP stays set, so this would spin. */
		if (poll(fds, 1, TICK_MS) > 0)
			return NULL;
		if (poll(fds + 1, watchdog.count, 0) > 0)
			for (size_t i = 0; i < watchdog.count; i++)
				if (fds[1 + i].revents)
					control_check_hangup(&watchdog.controls[i]);
		if (atomic_exchange(&watchdog_fed, false))
			last_progress = monotonic_ns();
		else if (monotonic_ns() - last_progress > watchdog.timeout_ns)
			time_out();
	}
}

void watchdog_start(struct control *controls, size_t count, int64_t timeout_ns)
{
	watchdog.controls = controls;
	watchdog.count = count;
	watchdog.timeout_ns = timeout_ns;
	worker_start(&watchdog.worker, watch, NULL);
}

void watchdog_stop(void)
{
	worker_stop(&watchdog.worker);
}
