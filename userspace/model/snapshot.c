// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "model/snapshot.h"

static int compare_nr(const void *key, const void *element)
{
	unsigned int wanted = *(const unsigned int *)key;
	unsigned int nr = ((const struct cpu_sample *)element)->nr;

	return (wanted > nr) - (wanted < nr);
}

struct cpu_sample *snapshot_cpu(const struct snapshot *snapshot, unsigned int nr)
{
	if (!snapshot->nr_cpus)
		return NULL;
	return bsearch(&nr, snapshot->cpus, snapshot->nr_cpus, sizeof(*snapshot->cpus), compare_nr);
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->hooks);
	free(snapshot->cpus);
	free(snapshot->links);
	*snapshot = (struct snapshot){};
}
