/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_ADDRESS_H
#define LAWS_RDMA_TRANSPORT_ADDRESS_H

/* TCP addresses (HOST, HOST:PORT, an IPv6 address or [IPv6]:PORT), and sockets for them. */
#include <netdb.h>
#include <sys/socket.h>

#include "util/format.h"

#define DEFAULT_PORT "18551"

struct address {
	char host[256], port[8];
};

/* Returns NULL, or a message that says what is wrong and how to fix it. */
const char *parse_address(const char *text, struct address *address);

struct sentence address_text(const struct address *address);
struct address address_of(const struct sockaddr_storage *socket_address);
struct sockaddr_storage socket_local_address(int fd);

/* These return a TCP socket, or exit with an error. A wildcard address is refused. */
int address_listen(const struct address *address);
int address_connect(const struct address *address, int64_t timeout_ns);

#endif /* LAWS_RDMA_TRANSPORT_ADDRESS_H */
