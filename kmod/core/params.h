/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's parameters, which fix its memory. */
#ifndef LAWS_PARAMS_H
#define LAWS_PARAMS_H

extern unsigned int laws_max_blocked, laws_max_sockets;
extern unsigned int laws_max_processes, laws_max_cgroups, laws_max_devices;
extern unsigned short laws_ftrace_linger;

int laws_params_check(void);

#endif /* LAWS_PARAMS_H */
