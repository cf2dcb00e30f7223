// SPDX-License-Identifier: GPL-2.0-only
/* The decision and the plan behind it, in JSON. */
#include "offloads/catalogue.h"
#include "offloads/plan.h"
#include "output/json/report.h"
#include "output/phrases.h"

static void add_name(struct json_object *list, const char *name)
{
	json_object_array_add(list, must(json_object_new_string(name)));
}

void json_add_offload_names(struct json_object *to, const char *key, uint64_t set)
{
	struct json_object *list = add_list(to, key);

	for (size_t i = 0; catalogue[i].name; i++)
		if (set >> i & 1)
			add_name(list, catalogue[i].name);
}

void json_add_gain(struct json_object *to, const struct prediction *change)
{
	add_text(to, "name", change->name);
	add_with_range(to, "benefit", change->likely.benefit, change->benefit.low,
		       change->benefit.high);
	add_with_range(to, "cpus_freed", change->cpus_freed, change->cpus_freed_range.low,
		       change->cpus_freed_range.high);
	add_text(to, "limit_after", limit_name(change->likely.after));
}

static void add_known_flag(struct json_object *to, const char *key, bool value, bool known)
{
	if (known)
		add_flag(to, key, value);
	else
		add_text(to, key, NULL);
}

void json_add_remedy(struct json_object *to, const struct effect *effect)
{
	bool applies = !effect->applicability;

	add_text(to, "needs", applies ? requirement_name(effect->requirement) : NULL);
	add_known_flag(to, "needs_allow", effect->opt_in, applies);
	add_text(to, "apply", applies ? remedy_apply_text(effect).text : NULL);
	add_text(to, "command", *effect->command ? effect->command : NULL);
	add_text(to, "undo", applies ? effect->remedy->undo : NULL);
	add_text(to, "undo_command", *effect->undo ? effect->undo : NULL);
	add_text(to, "risk", applies ? remedy_risk_text(effect).text : NULL);
	add_known_flag(to, "interrupts_traffic", effect->risks & RISK_INTERRUPTS, applies);
	add_known_flag(to, "needs_reboot", effect->risks & RISK_REBOOT, applies);
	add_known_flag(to, "weakens_security", effect->risks & RISK_SECURITY, applies);
}

static void add_card(struct json_object *to, const struct prediction *card,
		     const struct what_if *what_if)
{
	json_add_gain(to, card);
	add_text(to, "title", card->card->title);
	json_add_offload_names(to, "offloads", card->credited);
	json_add_offload_names(to, "not_allowed", card->not_allowed);
	json_add_offload_names(to, "unknown", card->unknown);
	add_text(to, "needs", *card->effect.needs ? card->effect.needs : NULL);
	add_flag(to, "weakens_security", card->effect.risks & RISK_SECURITY);
	add_number(to, "benefit_after_option", card->benefit_after_option);
	add_flag(to, "measured", card->is_measured);
	add_number(to, "cost_share", card_cost_share(card, what_if));
}

static void add_tier_size(struct json_object *to, const struct tier_size *t)
{
	add_number(to, "servers", t->servers);
	add_number(to, "target_load", isnan(t->servers) ? NAN : t->target_load);
	add_number(to, "servers_needed", t->needed);
	add_number(to, "servers_after_free_changes", t->after_free);
	add_number(to, "servers_after_free_changes_high", t->after_free_at_most);
	add_number(to, "servers_saved_without_card",
		   t->after_free_at_most > t->servers ? 0 : t->servers - t->after_free_at_most);
	add_number(to, "servers_with_card_low", t->with_card.low);
	add_number(to, "servers_with_card_high", t->with_card.high);
	add_number(to, "net_saving_low", t->net_saving.low);
	add_number(to, "net_saving_high", t->net_saving.high);
}

void json_add_decision(struct json_object *root, const struct decision *d,
		       const struct predictions *p, const char *message)
{
	struct json_object *to = group_of(root, "decision"), *names = add_list(to, "free_changes");
	struct json_object *steps = add_list(root, "free_steps"), *cards = add_list(root, "cards");
	struct json_object *options = add_list(root, "options");
	const struct prediction *option = d->has_options ? plan_best_option(p) : NULL;

	add_text(to, "purchase", purchase_name(d->purchase));
	add_text(to, "card", d->card ? d->card->name : NULL);
	add_text(to, "option", option ? option->name : NULL);
	add_text(to, "reason", obstacle_name(d->obstacle));
	add_text(to, "message", message);
	add_number(to, "free_benefit", d->free ? d->free->likely.benefit : NAN);
	add_number(to, "free_benefit_low", d->free ? d->free->benefit.low : NAN);
	add_number(to, "free_benefit_high", d->free ? d->free->benefit.high : NAN);
	add_number(to, "free_cpus_freed", d->free ? d->free->cpus_freed : NAN);
	add_number(to, "servers_saved_share_low", d->servers_saved_share.low);
	add_number(to, "servers_saved_share_high", d->servers_saved_share.high);
	add_number(to, "break_even_cost_share", d->break_even_cost_share);
	add_number(to, "cost_share", d->cost_share);
	add_flag(to, "price_assumed", d->price_assumed);
	add_number(to, "peak_bits_per_s", d->peak_bits_per_s);
	add_number(to, "peak_packets_per_s", d->peak_packets_per_s);
	add_tier_size(to, &d->tier);

	for_each(change, p->list, p->count) {
		if (change->kind == PREDICTION_CARD) {
			add_card(add_row(cards), change, p->what_if);
		} else if (is_free_change(change, d)) {
			bool is_step = change->kind == PREDICTION_FREE_STEP;
			struct json_object *row = add_row(is_step ? steps : options);

			if (is_step)
				add_name(names, change->name);
			json_add_gain(row, change);
			json_add_remedy(row, &change->effect);
		}
	}
}
