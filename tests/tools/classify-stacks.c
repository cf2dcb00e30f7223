// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads kernel stacks, one on each line, as "name" or "name[module]" with the innermost first.
 * For each it prints the innermost name, and then the state, part, unit and subpart.
 */
#include <stdlib.h>
#include <string.h>

#include "collect/sampler/classify.h"

static const char *state_name(struct stack_class class)
{
	if (class.is_shared)
		return "shared";
	switch (class.work.state) {
	case LAWS_STATE_NET_RX:
		return "net_rx";
	case LAWS_STATE_NET_IRQ:
		return "net_irq";
	case LAWS_STATE_KERNEL:
		return "kernel";
	case LAWS_STATE_APP:
		return "app";
	default:
		return "other";
	}
}

int main(void)
{
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *word;
		struct frame frames[32];
		struct stack_class class;
		size_t count = 0;

		line[strcspn(line, "\n")] = '\0';
		while (count < ARRAY_SIZE(frames) && (word = strsep(&rest, " "))) {
			const char *name = strsep(&word, "[");

			frames[count++] = classify_symbol(name, strsep(&word, "]"));
		}
		class = classify_stack(frames, count);
		printf("%s %s %s %s %s\n", line, state_name(class),
		       part_labels[class.work.part].key, unit_labels[class.work.unit].key ?: "-",
		       subpart_labels[class.work.subpart].key ?: "-");
	}
	return 0;
}
