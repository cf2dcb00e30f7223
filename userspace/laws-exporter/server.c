// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "laws-exporter/server.h"

#define MAX_CLIENTS 128
#define CLIENT_SECONDS 20 /* the time limit from connecting to the end of the reply */
#define REQUEST_BYTES 16384

/* One version of the metrics. After it is replaced, it lives until its last client is done. */
struct page {
	_Atomic int refcount;
	char *text;
	size_t size;
};

struct client {
	struct bufferevent *stream; /* NULL if the slot is free */
	struct event *deadline;
	uint64_t number; /* in order of arrival */
};

struct server {
	struct event_base *base;
	struct evhttp *http;
	struct event *stop;
	struct client clients[MAX_CLIENTS];
	uint64_t nr_clients;

	pthread_t thread;
	pthread_mutex_t lock; /* protects the page pointer */
	struct page *page;
};

static void page_put(const void *text, size_t size, void *data)
{
	struct page *page = data;

	if (page && !--page->refcount) {
		free(page->text);
		free(page);
	}
}

static void add_metrics(struct server *server, struct evbuffer *body)
{
	struct page *page;

	pthread_mutex_lock(&server->lock);
	page = server->page;
	page->refcount++;
	pthread_mutex_unlock(&server->lock);
	if (evbuffer_add_reference(body, page->text, page->size, page_put, page))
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

/* Libevent clears the callbacks when it has finished with a connection. */
static bool is_connected(const struct client *client)
{
	bufferevent_event_cb on_event = NULL;

	if (client->stream)
		bufferevent_getcb(client->stream, NULL, NULL, &on_event, NULL);
	return on_event;
}

static void disconnect(evutil_socket_t unused, short events, void *data)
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
 * Libevent 2.1 limits neither the number of connections nor the total time of a slow one. A new
 * client takes a free slot or else evicts the oldest client, so idle clients cannot lock it out.
 */
static struct bufferevent *on_connection(struct event_base *base, void *data)
{
	struct server *server = data;
	struct client *client = server->clients;

	for (struct client *other = client + 1;
	     other < server->clients + MAX_CLIENTS && is_connected(client); other++)
		if (!is_connected(other) || other->number < client->number)
			client = other;
	disconnect(-1, 0, client);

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

/* A misbehaving client must not be able to fill the log. */
static void ignore_message(int severity, const char *message)
{
}

/* When file descriptors run out the listener stays readable, so pause to avoid spinning. */
static void on_accept_error(struct evconnlistener *listener, void *data)
{
	usleep(100000);
}

static enum status bind_to(struct server *server, struct endpoint *endpoint, struct error *error)
{
	struct evhttp_bound_socket *bound;
	struct sockaddr_in6 address = {};
	socklen_t length = sizeof(address);

	errno = 0;
	bound = evhttp_bind_socket_with_handle(server->http, endpoint->host, endpoint->port);
	if (!bound)
		return fail(
			error, STATUS_FAILED,
			"cannot listen on %s, port %u: %s; give --listen an address of this host and a free port",
			endpoint->host, endpoint->port,
			errno == EADDRINUSE || errno == EACCES ? strerror(errno) :
								 "this host has no such address");
	evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), on_accept_error);
	/* The port has the same offset in an IPv4 address as in an IPv6 one. */
	if (!getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address, &length))
		endpoint->port = ntohs(address.sin6_port);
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
		client->deadline = must(evtimer_new(server->base, disconnect, client));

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

/* The server thread blocks all signals, so that the measuring thread receives them. */
static void start_thread(struct server *server)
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
		start_thread(server);
	page_put(NULL, 0, old);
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
		disconnect(-1, 0, client);
		event_free(client->deadline);
	}
	evhttp_free(server->http);
	close(event_get_fd(server->stop));
	event_free(server->stop);
	event_base_free(server->base);
	page_put(NULL, 0, server->page);
	free(server);
}
