// SPDX-License-Identifier: GPL-2.0-only
/* Compares the devices' feature flags with the work that the stack samples show. */
#include "advice/cross_checks/cross_check.h"
#include "analysis/links/features.h"
#include "util/format.h"

static bool find(const struct predictions *p, struct disagreement *d)
{
	const struct measurements *m = p->measured;
	const struct software_work *work = &m->software;
	bool splits = feature_is_overruled(m, "tso");
	double sums = (feature_is_overruled(m, "tx-checksum") ? work->tx_checksums : 0) +
		      (feature_is_overruled(m, "rx-checksum") ? work->rx_checksums : 0);

	if (!splits && sums == 0)
		return false;
	APPEND(d->finding,
	       "The devices' flags say that %s is on, but the kernel spends %s of the network overhead %s itself. The predictions follow the samples.",
	       splits ? "TSO" : "checksum offload",
	       format_percent(splits ? work->segmentation : sums).text,
	       splits ? "splitting packets" : "computing checksums");
	APPEND(d->next_step,
	       "Look with 'ethtool -k' for a veth, VLAN or tunnel that has it off, in containers too%s. If there is none, the NIC cannot do it for this traffic.",
	       splits ? ", and with 'tc qdisc' for tbf or cake" : "");
	return true;
}

static void believe_other(struct measurements *m, struct interval *in,
			  const struct measurements *original)
{
	m->trusts_flags = true;
}

const struct cross_check check_features_disagree = { find, believe_other };
