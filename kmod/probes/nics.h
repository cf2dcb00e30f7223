/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells which interrupts and modules belong to a NIC. */
#ifndef LAWS_NICS_H
#define LAWS_NICS_H

#include <linux/jhash.h>
#include <linux/types.h>

struct irqaction;

int laws_nics_init(void);
void laws_nics_exit(void);

/* Call this only while the interrupt is being handled, which keeps its descriptor alive. */
bool laws_is_nic_irq(unsigned int irq, const struct irqaction *action);

/* A module is identified by a hash of its name. The hash has 24 bits and is never 0. */
static inline u32 laws_module_id(const char *name, size_t length)
{
	return jhash(name, length, 0) >> 8 ?: 1;
}

/* Call this with interrupts off. */
bool laws_is_nic_driver(u32 module_id);

#endif /* LAWS_NICS_H */
