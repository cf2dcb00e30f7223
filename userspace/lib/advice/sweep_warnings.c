// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "advice/sweep_warnings.h"

void warn_about_sweep(struct warnings *w, const struct sweep *sweep)
{
	if (isinf(sweep->peak_benefit))
		add_warning(
			w, WARN_unbounded,
			"With sigma 0 and an ideal NIC, the benefit grows without bound as gamma approaches 0. Give a sigma above 0, or give --alpha.");
	if (sweep->result.benefit < 0)
		add_warning(
			w, WARN_slower,
			"The NIC would become the bottleneck, and make the host slower than it is now.");
}
