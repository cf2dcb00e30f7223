/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_SERVER_H
#define LAWS_EXPORTER_SERVER_H

/*
 * The HTTP server, which runs in its own thread. It only serves the latest published text, so a
 * client cannot delay or trigger a measurement, and a slow attach does not delay a client.
 */
#include "laws-exporter/options.h"

struct server;

/* Sets the endpoint's port to the one that was bound. Call server_stop() even if this fails. */
enum status server_open(struct server **server, struct endpoint *endpoint, struct error *error);

/* Takes ownership of @text, which must come from malloc(). The first call starts the server. */
void server_publish(struct server *server, char *text, size_t size);

void server_stop(struct server *server);

#endif /* LAWS_EXPORTER_SERVER_H */
