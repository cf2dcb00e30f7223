// SPDX-License-Identifier: GPL-2.0-only
#include "collect/sampler/attribution.h"

#define REMEMBERED_SAMPLES 1000

void attribution_add(struct attribution *a, struct stack_class class, double weight)
{
	if (class.is_shared)
		return;
	a->all[class.through] += weight;
	if (class.work.state > LAWS_STATE_KERNEL)
		a->network[class.through] += weight;
}

double attribution_network_share(const struct attribution *a, enum shared_code code)
{
	/* The CPU clock never samples a handler, but it does sample the softirqs that follow one. */
	if (code == SHARED_DEVICE_IRQ && a->all[code] == 0)
		code = SHARED_SOFTIRQ_AFTER_DEVICE;
	return a->all[code] > 0 ? a->network[code] / a->all[code] : 0;
}

struct work attribution_decide(struct attribution *a, struct stack_class class, double random)
{
	attribution_add(a, class, 1);
	if (a->all[class.through] > REMEMBERED_SAMPLES) {
		a->all[class.through] /= 2;
		a->network[class.through] /= 2;
	}
	if (class.is_shared && random >= attribution_network_share(a, class.through))
		return (struct work){ LAWS_STATE_KERNEL };
	return class.work;
}
