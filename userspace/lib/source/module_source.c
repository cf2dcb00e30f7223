// SPDX-License-Identifier: GPL-2.0-only
/* The source that keeps the module's hooks attached for as long as it is open. */
#include "source/live.h"

static enum status module_prepare(struct source *source, struct error *error)
{
	struct live *live = source->state;

	return ledger_watch(&live->ledger, error);
}

const struct source_ops module_source_ops = {
	.state_size = sizeof(struct live),
	.open = live_open,
	.next = live_next,
	.close = live_close,
	.prepare = module_prepare,
	.read = live_read_module,
	.poll = live_poll,
};
