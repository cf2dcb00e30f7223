// SPDX-License-Identifier: GPL-2.0-only
#include "laws-rdma/model/design.h"

const char *design_name(enum design design)
{
	static const char *const names[NR_DESIGNS] = {
		"basic", "piggyback", "pipeline", "zero_copy_read", "zero_copy_write",
		"pack",	 "gather",    "raw_send", "raw_write",	    "raw_read",
	};

	return names[design];
}
