// SPDX-License-Identifier: GPL-2.0-only
#include "cli/commands.h"
#include "collect/ledger.h"

enum status run_doctor(const struct options *options, struct output *output, struct error *error)
{
	struct ledger ledger = {};
	enum status status = ledger_watch(&ledger, error);

	ledger_close(&ledger);
	if (!status)
		fputs("The module answers.\n", output_begin(output));
	return status;
}
