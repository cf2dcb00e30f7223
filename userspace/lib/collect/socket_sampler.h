/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SOCKET_SAMPLER_H
#define LAWS_COLLECT_SOCKET_SAMPLER_H

/*
 * Samples the host's TCP sockets at a bounded cost. A reading takes a fixed number from the start of
 * the kernel's hash table. If there are more, a few of the others may carry most of the bytes, so a
 * slow search of the whole table finds the heavy ones, and each reading takes those too.
 * Documentation/peers.md describes the behaviour.
 */
#include "snapshot/snapshot.h"

struct socket_sampler;

/* With @on_wire, bytes count when they cross the network, as in the links' counters. */
struct socket_sampler *socket_sampler_open(bool on_wire);
void socket_sampler_close(struct socket_sampler *sampler);

/* Counts what the sampled sockets have moved since the previous reading. */
void socket_sampler_read(struct socket_sampler *sampler);

/* Continues the search for heavy sockets, if one is needed, for about this much CPU time. */
void socket_sampler_search(struct socket_sampler *sampler, int64_t cpu_ns);

/* Adds the counts so far. A cgroup has its own only if it is among the snapshot's rows. */
void socket_sampler_fill(struct socket_sampler *sampler, struct snapshot *snapshot);

#endif /* LAWS_COLLECT_SOCKET_SAMPLER_H */
