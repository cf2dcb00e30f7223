/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOCKMAP_H
#define LAWS_SOCKMAP_H

#include <linux/types.h>

struct sock;

/* Returns whether @sk is in a sockmap, and the bytes that a redirect takes from it are counted. */
bool laws_sockmap_is_counted(const struct sock *sk);

#endif /* LAWS_SOCKMAP_H */
