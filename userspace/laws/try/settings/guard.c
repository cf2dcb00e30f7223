// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "collect/sysfs.h"
#include "laws/try/settings/guard.h"
#include "util/escape.h"

#define GUARD_NAME "trial-guard"

/* The guard answers each order except the first. */
enum order {
	ORDER_WAIT,
	ORDER_ANSWER,
	ORDER_MAKE,
	ORDER_UNDO,
	ORDER_KEEP,
	ORDER_FINISH,
};

struct answer {
	enum status status;
	struct error error;
};

/* Under another name, the guard survives "pkill -9 laws" and "pkill -9 -f 'laws try'". */
static void rename_process(void)
{
	char line[4096];
	size_t length = read_text(line, sizeof(line), "/proc/self/cmdline");

	prctl(PR_SET_NAME, GUARD_NAME);
	if (length < sizeof(GUARD_NAME) || strcmp(line, program_invocation_name) != 0)
		return;
	memset(program_invocation_name, 0, length);
	memcpy(program_invocation_name, GUARD_NAME, sizeof(GUARD_NAME));
}

static void avoid_oom_killer(void)
{
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	dprintf(fd, "-1000\n");
	close(fd);
}

static enum status obey(enum order order, struct change *change, struct error *error)
{
	enum status status;

	if (!change->count) {
		status = journal_read(change, error);
		if (status) {
			change_free(change);
			return status;
		}
	}
	if (order == ORDER_UNDO)
		return change_undo(change, error);
	if (order == ORDER_FINISH)
		return journal_restore(change, error);
	status = change_make(change, error);
	if (!status && order == ORDER_KEEP)
		journal_remove();
	return status;
}

/* Nobody may be left to read standard error, so the outcome goes to the system log. */
static void restore_unattended(struct change *change)
{
	struct error error;

	openlog("laws", LOG_PID, LOG_USER);
	if (obey(ORDER_FINISH, change, &error))
		syslog(LOG_ERR, "a trial was cut short, and %s. Run 'laws try --restore'.",
		       escape(error.message, false));
	else
		syslog(LOG_NOTICE, "the trial of %s was cut short, and its settings were restored",
		       change->name);
}

static void serve(int fd)
{
	struct change change = {};
	enum order order;

	while (poll(&(struct pollfd){ fd, POLLIN }, 1,
		    change.count ? 1000 * GUARD_PATIENCE_S : -1) > 0 &&
	       recv(fd, &order, sizeof(order), 0) == sizeof(order)) {
		struct answer answer = {};

		if (order == ORDER_WAIT)
			continue;
		if (order != ORDER_ANSWER)
			answer.status = obey(order, &change, &answer.error);
		send(fd, &answer, sizeof(answer), MSG_NOSIGNAL);
		if (order == ORDER_FINISH || (order == ORDER_KEEP && !answer.status))
			return;
	}
	/* Even if someone has deleted the journal, the settings in memory are restored. */
	if (change.count || journal_exists())
		restore_unattended(&change);
}

/* The guard leaves the session and the process tree, so that killing either of them spares it. */
static void become_guard(int fd)
{
	sigset_t all;
	pid_t pid;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	pid = fork();
	if (pid)
		_exit(0);
	rename_process();
	avoid_oom_killer();
	send(fd, &(struct answer){}, sizeof(struct answer), MSG_NOSIGNAL);
	serve(fd);
	_exit(0);
}

static bool receive(struct guard *guard, struct answer *answer)
{
	return TEMP_FAILURE_RETRY(recv(guard->fd, answer, sizeof(*answer), 0)) == sizeof(*answer);
}

enum status guard_start(struct guard *guard, struct error *error)
{
	struct answer answer;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail(error, STATUS_FAILED, "cannot open a socket: %m; check 'ulimit -n'");
	pid = fork();
	close(ends[!!pid]);
	if (!pid)
		become_guard(ends[1]);
	if (pid > 0)
		waitpid(pid, NULL, 0);
	guard->fd = ends[0];
	if (receive(guard, &answer))
		return STATUS_OK;
	close(guard->fd);
	return fail(
		error, STATUS_FAILED,
		"cannot start the process that restores the settings; check the free memory and 'ulimit -u'");
}

static bool exchange(struct guard *guard, enum order order, struct answer *answer)
{
	*answer = (struct answer){};
	return send(guard->fd, &order, sizeof(order), MSG_NOSIGNAL) == sizeof(order) &&
	       (order == ORDER_WAIT || receive(guard, answer));
}

static enum status give_order(struct guard *guard, enum order order, struct error *error)
{
	struct answer answer;

	if (!exchange(guard, order, &answer))
		return fail(error, STATUS_FAILED,
			    "the process " GUARD_NAME
			    " was killed, or laws was suspended for over %d s; run the trial again",
			    GUARD_PATIENCE_S);
	if (answer.status)
		*error = answer.error;
	return answer.status;
}

enum status guard_switch(struct guard *guard, bool is_made, struct error *error)
{
	return give_order(guard, is_made ? ORDER_MAKE : ORDER_UNDO, error);
}

enum status guard_reassure(struct guard *guard, struct error *error)
{
	return give_order(guard, ORDER_WAIT, error);
}

enum status guard_check(struct guard *guard, struct error *error)
{
	return give_order(guard, ORDER_ANSWER, error);
}

enum status guard_keep(struct guard *guard, struct error *error)
{
	return give_order(guard, ORDER_KEEP, error);
}

enum status guard_finish(struct guard *guard, struct change *change, struct error *error)
{
	struct answer answer;
	bool answered = exchange(guard, ORDER_FINISH, &answer);

	close(guard->fd);
	return answered && !answer.status ? STATUS_OK : journal_restore(change, error);
}
