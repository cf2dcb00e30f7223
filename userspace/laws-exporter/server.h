/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_SERVER_H
#define LAWS_EXPORTER_SERVER_H

/*
 * HTTP, on a thread of its own. It only hands out the latest text, so no client can delay or add
 * to the measuring, and a slow attach delays no client.
 */
#include "laws-exporter/options.h"

struct server;

/* Sets the endpoint's port to the one that was bound. Call server_stop() even if this fails. */
enum status server_open(struct server **server, struct endpoint *endpoint, struct error *error);

/* Takes over @text, which is from malloc(). The first one starts the serving. */
void server_publish(struct server *server, char *text, size_t size);

void server_stop(struct server *server);

#endif /* LAWS_EXPORTER_SERVER_H */
