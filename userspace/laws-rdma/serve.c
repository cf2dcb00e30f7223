// SPDX-License-Identifier: GPL-2.0-only
/*
 * laws-rdma serve: act as the peer of any client that connects.
 *
 * The server forks a process for each connection. Each such session has its own protection domain,
 * so a client can access only the buffers that were allocated for its test.
 */
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/bench/test_spec.h"
#include "laws-rdma/commands.h"
#include "laws-rdma/transport/watchdog.h"
#include "source/pacing.h"
#include "util/json.h"

#define MAX_SESSION_S 3600
#define SESSION_WAIT_MS 500

static struct control client;

static void send_error(const char *message)
{
	control_send_error(&client, message);
}

static void run_test(struct comm *comm, const struct test_spec *test)
{
	const char *problem = test_spec_check(test, &comm->adapter->caps);

	if (problem)
		fatal("%s requested %s; run the same version of laws-rdma at both ends",
		      client.peer.text, problem);
	watchdog_feed();
	comm->rank = test->rank;
	comm->size = test->nr_ranks;
	comm->busy_poll = test->busy_poll;
	comm->max_sge = test->max_sge;
	if (test->kind == TEST_LOP)
		lop_test_run(comm, test, NULL);
	else if (test->kind == TEST_BARRIER)
		barrier_test_run(comm, test);
	else
		channel_test_run(comm, test);
}

/* The server's own options override what the client asks for. */
static void take_path(struct adapter *adapter, struct rdma_path given)
{
	struct path_request asked;

	control_receive(&client, &asked, sizeof(asked));
	if (asked.traffic_class > MAX_TRAFFIC_CLASS || asked.service_level > MAX_SERVICE_LEVEL)
		fatal("%s requested a traffic class or service level out of range; run the same version of laws-rdma at both ends",
		      client.peer.text);
	given.global = adapter->spec.path.global;
	adapter->spec.path = path_with_defaults(given, (struct rdma_path){ (int)asked.traffic_class,
									   (int)asked.service_level,
									   asked.global });
}

static _Noreturn void run_session(const struct port_spec *port, const struct request *request)
{
	struct adapter adapter;
	struct comm comm = { .adapter = &adapter, .controls = &client };
	struct test_spec test;

	alarm(MAX_SESSION_S);
	control_send_hello(&client);
	fatal_set_handler(send_error);
	watchdog_start(&client, 1, request->timeout_ns);
	control_check_hello(&client);
	adapter_open(&adapter, port);
	comm.cache = regcache_open(&adapter, true);
	control_send(&client, &adapter.caps, sizeof(adapter.caps));
	watchdog_feed();
	while (control_receive_or_end(&client, &test, sizeof(test))) {
		if (test.kind == TEST_SET_PATH)
			take_path(&adapter, request->port.path);
		else
			run_test(&comm, &test);
	}
	_exit(STATUS_OK);
}

static void print_address(int listener, const struct port_spec *port, bool json)
{
	struct sockaddr_storage local = socket_local_address(listener);
	struct address address = address_of(&local);

	if (json) {
		struct json_object *root = document_new("rdma_server");

		add_text(root, "address", address_text(&address).text);
		add_text(root, "device", port->device);
		add_count(root, "device_port", port->port, true);
		add_count(root, "gid_index", port->gid_index, true);
		add_count(root, "traffic_class", port->path.traffic_class, true);
		add_count(root, "service_level", port->path.service_level, true);
		document_print_and_free(stdout, root, true);
	} else {
		printf("Listening on %s, with %s:%u and GID %d.\n", address_text(&address).text,
		       port->device, port->port, port->gid_index);
	}
	if (fflush(stdout))
		fatal("cannot write to standard output: %m; redirect it elsewhere");
}

static void refuse(const char *why)
{
	control_send_hello(&client);
	send_error(why);
	log_error(why);
}

struct server {
	const struct request *request;
	struct port_spec port;
	int listener, signals;
	sigset_t handled;
	uint64_t sessions;
};

static void reap(struct server *server)
{
	while (waitpid(-1, NULL, WNOHANG) > 0)
		server->sessions--;
}

/* A client may close its sessions and reconnect at once, so give old sessions time to exit. */
static bool wait_for_free_session(struct server *server)
{
	for (int ms = 0; ms < SESSION_WAIT_MS; ms += 10) {
		reap(server);
		if (server->sessions < server->request->max_sessions)
			return true;
		poll(NULL, 0, 10);
	}
	return false;
}

static void accept_client(struct server *server)
{
	struct sockaddr_storage from = {};
	socklen_t length = sizeof(from);
	int fd = accept4(server->listener, (struct sockaddr *)&from, &length, SOCK_CLOEXEC);
	struct address address = address_of(&from);
	pid_t parent = getpid(), child;

	if (fd < 0)
		return;
	control_open(&client, fd, address_text(&address).text);
	if (!wait_for_free_session(server)) {
		refuse("the server has too many sessions; try again later, lower --peers, or raise the server's --max-sessions");
	} else if ((child = fork()) < 0) {
		refuse("the server cannot start a process; raise its 'ulimit -u', or free some memory");
	} else if (child) {
		server->sessions++;
	} else {
		close(server->listener);
		close(server->signals);
		sigprocmask(SIG_UNBLOCK, &server->handled, NULL);
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
			_exit(STATUS_FAILED);
		run_session(&server->port, server->request);
	}
	control_close(&client);
}

/* Returns false if the server must stop. */
static bool handle_signal(struct server *server)
{
	struct signalfd_siginfo info;

	if (read(server->signals, &info, sizeof(info)) == sizeof(info) && info.ssi_signo != SIGCHLD)
		return false;
	reap(server);
	return true;
}

void command_serve(const struct request *request)
{
	struct server server = { request, request->port, address_listen(request->addresses) };
	struct sockaddr_storage local = socket_local_address(server.listener);

	adapter_choose(&server.port, &local);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	server.handled = pacing_signals();
	sigprocmask(SIG_BLOCK, &server.handled, NULL);
	server.signals = signalfd(-1, &server.handled, SFD_CLOEXEC);
	if (server.signals < 0)
		fatal("cannot watch for signals: %m; raise 'ulimit -n'");
	print_address(server.listener, &server.port, request->json);

	for (;;) {
		struct pollfd fds[] = { { server.signals, POLLIN }, { server.listener, POLLIN } };

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents && !handle_signal(&server))
			return;
		if (fds[1].revents)
			accept_client(&server);
	}
}
