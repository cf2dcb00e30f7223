// SPDX-License-Identifier: GPL-2.0-only
/* A report on several recordings, in JSON. The hosts' reports are never in memory together. */
#include <stdlib.h>
#include <string.h>

#include "output/json/report.h"
#include "output/output.h"

static void add_tier(struct json_object *to, const struct tier *tier)
{
	struct json_object *unknown, *asked;

	add_text(to, "name", tier->name);
	add_count(to, "hosts", tier->nr_hosts, true);
	add_count(to, "blocked_hosts", tier->nr_blocked, true);
	unknown = add_list(to, "unknown_hosts");
	for_each(host, tier->hosts, tier->nr_hosts) {
		struct json_object *row = host->purchase == PURCHASE_UNKNOWN ? add_row(unknown) :
									       NULL;

		if (!row)
			continue;
		add_text(row, "host", host->name);
		add_text(row, "file", host->file);
		add_text(row, "reason", obstacle_name(host->obstacle));
	}
	add_number(to, "busy_cpus", tier->busy_cpus);
	add_number(to, "load", tier->load);
	json_add_decision(to, &tier->decision, &tier->predicted, tier->message);
	asked = add_list(to, "offloads");
	for_each(change, tier->predicted.list, tier->predicted.count)
		if (change->kind < PREDICTION_FREE_STEP)
			json_add_gain(add_row(asked), change);
}

static void add_total(struct json_object *to, const struct fleet *fleet)
{
	const struct fleet_total *t = &fleet->total;

	add_text(to, "message", t->message);
	add_number(to, "servers", t->servers);
	add_number(to, "servers_needed", t->needed);
	add_number(to, "servers_after_free_changes", t->after_free);
	add_number(to, "servers_after_free_changes_high", t->after_free_at_most);
	add_number(to, "servers_with_card_low", t->with_cards.low);
	add_number(to, "servers_with_card_high", t->with_cards.high);
	add_number(to, "cards_low", t->cards.low);
	add_number(to, "cards_high", t->cards.high);
	add_number(to, "net_saving_low", t->net_saving.low);
	add_number(to, "net_saving_high", t->net_saving.high);
	add_count(to, "undecided_tiers", t->nr_undecided, true);
	add_count(to, "skipped_recordings", fleet->nr_skipped, true);
}

/* Prints all of the document but its hosts and its closing brace. */
static void print_tiers(FILE *out, const struct fleet *fleet)
{
	struct json_object *root = document_new(NULL), *tiers = add_list(root, "tiers");
	const char *text;

	for_each(tier, fleet->tiers, fleet->nr_tiers)
		add_tier(add_row(tiers), tier);
	add_total(group_of(root, "total"), fleet);
	text = document_to_string(root, false);
	fwrite(text, 1, (size_t)(strrchr(text, '\n') - text), out);
	json_object_put(root);
}

void json_fleet(FILE *out, const struct fleet *fleet, const struct spool *hosts)
{
	struct fleet_host *ranked = duplicate(fleet->hosts, fleet->count, sizeof(*ranked));

	qsort(ranked, fleet->count, sizeof(*ranked), fleet_host_order);
	print_tiers(out, fleet);
	fputs(",\n  \"hosts\": [\n", out);
	for_each(host, ranked, fleet->count) {
		fputs(host == ranked ? "" : ",\n", out);
		spool_copy(hosts, host->number, out);
	}
	fputs("\n  ]\n}\n", out);
	free(ranked);
}
