// SPDX-License-Identifier: GPL-2.0-only
/*
 * The server forks a process for each connection, which is one peer of one client. A session has
 * a protection domain of its own, so a client can reach only the buffers made for its job.
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/json_document.h"
#include "laws-rdma/commands.h"
#include "laws-rdma/transport/fatal.h"
#include "laws-rdma/bench/job.h"
#include "laws-rdma/transport/regcache.h"
#include "laws-rdma/transport/watchdog.h"

#define MAX_SESSION_S 3600
#define ROOM_WAIT_MS 500

static struct control client;

static void tell_client(const char *message)
{
	control_send_failure(&client, message);
}

static void run_job(struct team *team, const struct job *job)
{
	const char *problem = job_problem(job, &team->adapter->can);

	if (problem)
		give_up("%s asked for %s; run the same version of laws-rdma at both ends",
			client.peer.text, problem);
	watchdog_feed();
	team->rank = job->rank;
	team->size = job->size;
	team->spin = job->spin;
	team->max_sge = job->max_sge;
	if (job->kind == JOB_LOP)
		run_lop(team, job, NULL);
	else if (job->kind == JOB_BARRIER)
		run_barriers(team, job);
	else
		run_trial(team, job);
}

static _Noreturn void run_session(const struct port_choice *port, int64_t timeout_ns)
{
	struct adapter adapter;
	struct team team = { .adapter = &adapter, .controls = &client };
	struct job job;

	alarm(MAX_SESSION_S);
	control_greet(&client);
	on_giving_up(tell_client);
	watchdog_start(&client, 1, timeout_ns);
	control_check_greeting(&client);
	adapter_open(&adapter, port);
	team.cache = regcache_open(&adapter, true);
	control_send(&client, &adapter.can, sizeof(adapter.can));
	watchdog_feed();
	while (control_receive_or_end(&client, &job, sizeof(job)))
		run_job(&team, &job);
	_exit(STATUS_OK);
}

static void announce(int listener, const struct port_choice *port, bool json)
{
	struct sockaddr_storage local = local_end(listener);
	struct address address = address_of(&local);

	if (json) {
		struct json_object *root = document_new("rdma_server");

		add_text(root, "address", address_text(&address).text);
		add_text(root, "device", port->device);
		add_count(root, "device_port", port->port, true);
		add_count(root, "gid_index", port->gid_index, true);
		document_print_and_free(stdout, root, true);
	} else {
		printf("Listening on %s, with %s:%u and GID %d.\n", address_text(&address).text,
		       port->device, port->port, port->gid_index);
	}
	if (fflush(stdout))
		give_up("cannot write to standard output: %m; redirect it elsewhere");
}

static void turn_away(const char *why)
{
	control_greet(&client);
	tell_client(why);
	complain(why);
}

struct server {
	const struct request *request;
	struct port_choice port;
	int listener, signals;
	sigset_t handled;
	uint64_t sessions;
};

static void reap(struct server *server)
{
	while (waitpid(-1, NULL, WNOHANG) > 0)
		server->sessions--;
}

/* A client ends its sessions and opens new ones at once, so a place may be about to come free. */
static bool has_room(struct server *server)
{
	for (int ms = 0; ms < ROOM_WAIT_MS; ms += 10) {
		reap(server);
		if (server->sessions < server->request->max_sessions)
			return true;
		poll(NULL, 0, 10);
	}
	return false;
}

static void admit(struct server *server)
{
	struct sockaddr_storage from = {};
	socklen_t length = sizeof(from);
	int fd = accept4(server->listener, (struct sockaddr *)&from, &length, SOCK_CLOEXEC);
	struct address address = address_of(&from);
	pid_t parent = getpid(), child;

	if (fd < 0)
		return;
	control_open(&client, fd, address_text(&address).text);
	if (!has_room(server)) {
		turn_away(
			"the server is full; try later or with fewer --peers, or raise its --max-sessions");
	} else if ((child = fork()) < 0) {
		turn_away(
			"the server cannot start a process; raise its 'ulimit -u', or free some memory");
	} else if (child) {
		server->sessions++;
	} else {
		close(server->listener);
		close(server->signals);
		sigprocmask(SIG_UNBLOCK, &server->handled, NULL);
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
			_exit(STATUS_FAILED);
		run_session(&server->port, server->request->timeout_ns);
	}
	control_close(&client);
}

/* Returns false if the signal was one to stop at. */
static bool take_signal(struct server *server)
{
	struct signalfd_siginfo info;

	if (read(server->signals, &info, sizeof(info)) == sizeof(info) && info.ssi_signo != SIGCHLD)
		return false;
	reap(server);
	return true;
}

void serve(const struct request *request)
{
	struct server server = { request, request->port, listen_on(request->addresses) };
	struct sockaddr_storage local = local_end(server.listener);

	adapter_choose(&server.port, &local);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&server.handled);
	sigaddset(&server.handled, SIGINT);
	sigaddset(&server.handled, SIGTERM);
	sigaddset(&server.handled, SIGCHLD);
	sigprocmask(SIG_BLOCK, &server.handled, NULL);
	server.signals = signalfd(-1, &server.handled, SFD_CLOEXEC);
	if (server.signals < 0)
		give_up("cannot watch for signals: %m; raise 'ulimit -n'");
	announce(server.listener, &server.port, request->json);

	for (;;) {
		struct pollfd fds[] = { { server.signals, POLLIN }, { server.listener, POLLIN } };

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents && !take_signal(&server))
			return;
		if (fds[1].revents)
			admit(&server);
	}
}
