/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TASKS_H
#define LAWS_TASKS_H

/* The table must exist for as long as the hooks are attached. */
int laws_tasks_alloc(void);
void laws_tasks_free(void);

#endif /* LAWS_TASKS_H */
