/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module parameters. They are read-only after loading, and the max_* limits fix how much memory
 * a watch uses.
 */
#ifndef LAWS_PARAMS_H
#define LAWS_PARAMS_H

extern unsigned int laws_max_blocked, laws_max_sockets;
extern unsigned int laws_max_processes, laws_max_cgroups, laws_max_devices;
extern unsigned short laws_ftrace_linger;

int laws_params_check(void);

#endif /* LAWS_PARAMS_H */
