// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "laws-exporter/server.h"

#define MAX_CLIENTS 128
#define CLIENT_SECONDS 20 /* from its connection to the end of the reply */
#define REQUEST_BYTES 16384

/* It outlives its successor for as long as a client is still reading it. */
struct page {
	_Atomic int holders;
	char *text;
	size_t size;
};

struct client {
	struct bufferevent *stream; /* NULL if the place is free */
	struct event *deadline;
	uint64_t number;
};

struct server {
	struct event_base *base;
	struct evhttp *http;
	struct event *stop;
	struct client clients[MAX_CLIENTS];
	uint64_t nr_clients;

	pthread_t thread;
	pthread_mutex_t lock; /* for the pointer below */
	struct page *page;
};

static void release(const void *text, size_t size, void *data)
{
	struct page *page = data;

	if (page && !--page->holders) {
		free(page->text);
		free(page);
	}
}

static void add_metrics(struct server *server, struct evbuffer *body)
{
	struct page *page;

	pthread_mutex_lock(&server->lock);
	page = server->page;
	page->holders++;
	pthread_mutex_unlock(&server->lock);
	if (evbuffer_add_reference(body, page->text, page->size, release, page))
		must(NULL);
}

static void on_request(struct evhttp_request *request, void *server)
{
	const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)) ?: "";
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct evbuffer *body = evhttp_request_get_output_buffer(request);
	bool metrics = !strcmp(path, "/metrics"), found = metrics || !strcmp(path, "/");
	bool wants_body = evhttp_request_get_command(request) == EVHTTP_REQ_GET;

	evhttp_add_header(headers, "Connection", "close");
	evhttp_add_header(headers, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
	if (wants_body && metrics)
		add_metrics(server, body);
	else if (wants_body)
		evbuffer_add_printf(body,
				    "# This is laws-exporter. Its metrics are at /metrics.\n");
	evhttp_send_reply(request, found ? HTTP_OK : HTTP_NOTFOUND, NULL, NULL);
}

/* Libevent takes its callbacks away when it is done with a connection. */
static bool is_connected(const struct client *client)
{
	bufferevent_event_cb on_event = NULL;

	if (client->stream)
		bufferevent_getcb(client->stream, NULL, NULL, &on_event, NULL);
	return on_event;
}

static void dismiss(evutil_socket_t unused, short events, void *data)
{
	struct client *client = data;

	if (is_connected(client))
		bufferevent_trigger_event(client->stream, BEV_EVENT_ERROR, 0);
	if (client->stream)
		bufferevent_decref(client->stream);
	client->stream = NULL;
	evtimer_del(client->deadline);
}

/*
 * Libevent 2.1 limits neither the number of connections nor the time that one may take, as long as
 * it trickles. A newcomer takes a free place or else the oldest, so idlers cannot keep it out.
 */
static struct bufferevent *on_connection(struct event_base *base, void *data)
{
	struct server *server = data;
	struct client *client = server->clients;

	for (struct client *other = client + 1;
	     other < server->clients + MAX_CLIENTS && is_connected(client); other++)
		if (!is_connected(other) || other->number < client->number)
			client = other;
	dismiss(-1, 0, client);

	client->number = server->nr_clients++;
	client->stream = must(bufferevent_socket_new(base, -1, 0));
	bufferevent_incref(client->stream);
	bufferevent_setwatermark(client->stream, EV_READ, 0, (size_t)2 * REQUEST_BYTES);
	evtimer_add(client->deadline, &(struct timeval){ CLIENT_SECONDS });
	return client->stream;
}

static void on_stop(evutil_socket_t fd, short events, void *base)
{
	event_base_loopbreak(base);
}

/* What a client does wrong must not fill the log. */
static void ignore_message(int severity, const char *message)
{
}

/* With no descriptor left the listener stays readable, and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *data)
{
	usleep(100000);
}

static enum status bind_to(struct server *server, struct endpoint *endpoint, struct error *error)
{
	struct evhttp_bound_socket *bound;
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);
	char port[NI_MAXSERV];

	errno = 0;
	bound = evhttp_bind_socket_with_handle(server->http, endpoint->host, endpoint->port);
	if (!bound)
		return fail(
			error, STATUS_FAILED,
			"cannot listen on %s, port %u: %s; give --listen an address of this host and a free port",
			endpoint->host, endpoint->port,
			errno == EADDRINUSE || errno == EACCES ? strerror(errno) :
								 "it is not this host's");
	evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), on_accept_error);
	if (!getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address, &length) &&
	    !getnameinfo((struct sockaddr *)&address, length, NULL, 0, port, sizeof(port),
			 NI_NUMERICSERV))
		endpoint->port = (uint16_t)strtoul(port, NULL, 10);
	return STATUS_OK;
}

enum status server_open(struct server **result, struct endpoint *endpoint, struct error *error)
{
	struct server *server = *result = must(calloc(1, sizeof(*server)));

	event_set_log_callback(ignore_message);
	pthread_mutex_init(&server->lock, NULL);
	server->base = must(event_base_new());
	server->stop = must(
		event_new(server->base, eventfd(0, EFD_CLOEXEC), EV_READ, on_stop, server->base));
	for_each(client, server->clients, MAX_CLIENTS)
		client->deadline = must(evtimer_new(server->base, dismiss, client));

	server->http = must(evhttp_new(server->base));
	evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(server->http, REQUEST_BYTES);
	evhttp_set_max_body_size(server->http, 0);
	evhttp_set_bevcb(server->http, on_connection, server);
	evhttp_set_gencb(server->http, on_request, server);
	if (event_get_fd(server->stop) < 0 || event_add(server->stop, NULL))
		return fail(error, STATUS_FAILED, "cannot start the server: %m; see 'ulimit -n'");
	return bind_to(server, endpoint, error);
}

static void *serve(void *base)
{
	event_base_dispatch(base);
	return NULL;
}

/* Signals are for the thread that measures. */
static void start(struct server *server)
{
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	if (pthread_create(&server->thread, NULL, serve, server->base))
		must(NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

void server_publish(struct server *server, char *text, size_t size)
{
	struct page *page = must(malloc(sizeof(*page))), *old;

	*page = (struct page){ 1, text, size };
	pthread_mutex_lock(&server->lock);
	old = server->page;
	server->page = page;
	pthread_mutex_unlock(&server->lock);
	if (!old)
		start(server);
	release(NULL, 0, old);
}

void server_stop(struct server *server)
{
	if (!server)
		return;
	if (server->page) {
		eventfd_write(event_get_fd(server->stop), 1);
		pthread_join(server->thread, NULL);
	}
	for_each(client, server->clients, MAX_CLIENTS) {
		dismiss(-1, 0, client);
		event_free(client->deadline);
	}
	evhttp_free(server->http);
	close(event_get_fd(server->stop));
	event_free(server->stop);
	event_base_free(server->base);
	release(NULL, 0, server->page);
	free(server);
}
