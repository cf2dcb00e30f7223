// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/transport/address.h"

#define BACKLOG 128

const char *parse_address(const char *text, struct address *address)
{
	static const char malformed[] = "write it as HOST, HOST:PORT or [IPv6]:PORT";
	const char *end = text + strlen(text), *colon = strchr(text, ':'), *port = DEFAULT_PORT;

	if (*text == '[') {
		end = strchr(++text, ']');
		if (!end || (end[1] && end[1] != ':'))
			return malformed;
		if (end[1])
			port = end + 2;
	} else if (colon && !strchr(colon + 1, ':')) {
		end = colon;
		port = colon + 1;
	}
	if (end == text || end - text >= (long)sizeof(address->host) || strpbrk(text, "/ "))
		return malformed;
	if (!*port || strlen(port) > 5 || port[strspn(port, "0123456789")] ||
	    strtol(port, NULL, 10) > UINT16_MAX)
		return "its port must be a number up to 65535";
	*address = (struct address){};
	memcpy(address->host, text, end - text);
	APPEND(address->port, "%s", port);
	return NULL;
}

struct sentence address_text(const struct address *address)
{
	return format_text(strchr(address->host, ':') ? "[%s]:%s" : "%s:%s", address->host,
			   address->port);
}

struct address address_of(const struct sockaddr_storage *socket_address)
{
	struct address address = { "?", "?" };

	getnameinfo((const struct sockaddr *)socket_address, sizeof(*socket_address), address.host,
		    sizeof(address.host), address.port, sizeof(address.port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	return address;
}

struct sockaddr_storage socket_local_address(int fd)
{
	struct sockaddr_storage local = {};
	socklen_t length = sizeof(local);

	getsockname(fd, (struct sockaddr *)&local, &length);
	return local;
}

static struct addrinfo *resolve(const struct address *address)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV }, *found;
	int err = getaddrinfo(address->host, address->port, &hints, &found);

	if (err)
		fatal("cannot resolve the host '%s': %s; check its name, or give its IP address",
		      address->host, gai_strerror(err));
	return found;
}

static bool is_wildcard(int fd)
{
	struct sockaddr_storage local = socket_local_address(fd);
	struct address bound = address_of(&local);

	return !strcmp(bound.host, "0.0.0.0") || !strcmp(bound.host, "::");
}

int address_listen(const struct address *address)
{
	struct addrinfo *found = resolve(address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;

	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (found->ai_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on));
	if (fd < 0 || bind(fd, found->ai_addr, found->ai_addrlen))
		fatal("cannot listen on %s: %m; give an address of this host (see 'ip address') and a free port",
		      address_text(address).text);
	if (is_wildcard(fd))
		fatal("'%s' is a wildcard address; give one specific address to listen on",
		      address->host);
	if (listen(fd, BACKLOG))
		fatal("cannot listen on %s: %m; choose another port", address_text(address).text);
	freeaddrinfo(found);
	return fd;
}

int address_connect(const struct address *address, int64_t timeout_ns)
{
	struct timeval timeout = { timeout_ns / NS_PER_S, timeout_ns % NS_PER_S / 1000 };
	struct addrinfo *found = resolve(address);
	int err = 0;

	for (const struct addrinfo *candidate = found; candidate; candidate = candidate->ai_next) {
		int fd = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
		if (fd >= 0 && !connect(fd, candidate->ai_addr, candidate->ai_addrlen)) {
			freeaddrinfo(found);
			return fd;
		}
		err = errno == EINPROGRESS ? ETIMEDOUT : errno;
		if (fd >= 0)
			close(fd);
	}
	fatal("cannot reach %s: %s; run 'laws-rdma serve ADDRESS' there, and let its TCP port through the firewall",
	      address_text(address).text, strerror(err));
}
