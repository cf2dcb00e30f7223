// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "output/fields.h"
#include "output/json/report.h"
#include "output/json/warnings.h"
#include "output/output.h"
#include "util/escape.h"

static void add_fields(struct json_object *root, const struct report *r, unsigned int outputs)
{
	for_each_field(field, outputs) {
		struct json_object *to = field->group ? group_of(root, field->group) : root;
		struct field_value value = field_value(field, r);
		const char *key = field->key ?: field->name;

		if (value.type == VALUE_NUMBER)
			add_number(to, key, value.number);
		else if (value.type == VALUE_COUNT)
			add_count(to, key, value.count, true);
		else if (value.type != VALUE_ABSENT)
			add_text(to, key, value.text);
		free(value.text);
	}
}

static void add_times(struct json_object *root, const struct interval *in, bool known)
{
	struct json_object *all = group_of(root, "time_ns");
	struct json_object *local = group_of(root, "local_time_ns");
	uint64_t self = 0;

	for (size_t id = 0; id < MAX_STATES; id++) {
		const struct state_info *state = &in->end->states[id];
		char *name = escape(state->name, true);

		if (*name)
			add_count(all, name, in->counts.state[id].all, known);
		if (*name && state->class == LAWS_CLASS_OVERHEAD)
			add_count(local, name, in->counts.state[id].local, known);
		self += in->counts.state[id].self;
		free(name);
	}
	add_count(root, "self_ns", self, known);
}

static void add_links(struct json_object *root, const struct measurements *m)
{
	struct json_object *array = add_list(root, "links");

	for_each(link, m->links, m->interval->nr_links) {
		struct json_object *row = add_row(array);

		add_text(row, "name", link->usage->name);
		add_number(row, "speed_bits_per_s", link->speed);
		add_number(row, "utilization", link->utilization);
		add_text(row, "fullest_port", link->usage->fullest_port);
		add_number(row, "tx_bits_per_s", 8 * link->usage->tx_bytes);
		add_number(row, "rx_bits_per_s", 8 * link->usage->rx_bytes);
	}
}

static void add_hooks(struct json_object *root, const struct snapshot *snapshot)
{
	static const char *const kinds[] = {
		[LAWS_HOOK_TRACEPOINT] = "tracepoint",
		[LAWS_HOOK_FTRACE] = "ftrace",
		[LAWS_HOOK_KRETPROBE] = "kretprobe",
		[LAWS_HOOK_CALLBACK] = "callback",
	};
	struct json_object *array = add_list(root, "hooks");

	for_each(hook, snapshot->hooks, snapshot->nr_hooks) {
		struct json_object *row = add_row(array);

		add_text(row, "name", hook->name);
		add_text(row, "kind", hook->kind < ARRAY_SIZE(kinds) ? kinds[hook->kind] : NULL);
		add_flag(row, "live", hook->live);
	}
}

static void add_owner_keys(struct json_object *to, const struct owner *owner)
{
	add_text(to, "name", owner->name);
	add_text(to, "kind", owner_kind_name(owner->kind));
	add_count(to, "pid", owner->pid, owner->pid);
	add_text(to, "cgroup", owner->cgroup);
}

static void add_body(struct json_object *to, const struct report *r)
{
	const struct interval *in = &r->interval;
	bool known = r->measured.traffic != TRAFFIC_UNKNOWN;
	bool has_calls = known && !in->end->sampled_only;

	add_fields(to, r, IN_JSON);
	add_times(to, in, known);
	json_add_sizes(group_of(to, "call_sizes"), "tcp_tx",
		       has_calls ? in->counts.tx_sizes : NULL);
	json_add_sizes(group_of(to, "call_sizes"), "tcp_rx",
		       has_calls ? in->counts.rx_sizes : NULL);
	add_links(to, &r->measured);
	json_add_rdma(to, &r->measured);
	json_add_predictions(to, &r->predicted);
	json_add_warnings(to, &r->advice.warnings);
}

void json_add_report(struct json_object *to, const struct report *r)
{
	const struct interval *in = &r->interval;

	add_fields(to, r, IN_JSON_TOP);
	if (in->owner)
		add_owner_keys(group_of(to, "scope"), in->owner);
	json_add_decision(to, &r->advice.decision, &r->predicted, r->advice.verdict);
	add_body(to, r);
	json_add_samples(to, r);
	if (in->history && in->history->path)
		json_add_recording(group_of(to, "recording"), r);
}

/* Each row is serialized at once, because thousands of rows would take 100 MB as trees. */
static void add_rows(struct json_object *root, const struct owner_table *table)
{
	struct json_object *array = table->known ? must(json_object_new_array()) : NULL;

	add_text(root, "by", view_name(table->view));
	json_object_object_add(root, "rows", array);
	for (size_t i = 0; i < table->owners.count; i++) {
		struct json_object *tree = must(json_object_new_object());
		struct report owner;

		report_make_for_owner(&owner, table->host, table->rows[i].owner, false);
		add_owner_keys(tree, table->rows[i].owner);
		add_body(tree, &owner);
		report_free(&owner);
		json_object_set_serializer(add_row(array), json_object_userdata_to_json_string,
					   must(strdup(document_to_string(tree, true))),
					   json_object_free_userdata);
		json_object_put(tree);
	}
}

void json_fleet_host(FILE *out, const struct report *r, const struct owner_table *table)
{
	struct json_object *root = must(json_object_new_object());

	json_add_report(root, r);
	if (table->view)
		add_rows(root, table);
	fputs(document_to_string(root, false), out);
	json_object_put(root);
}

void json_report(FILE *out, const struct report *r, const struct owner_table *table, bool stream)
{
	struct json_object *root = document_new(NULL);

	json_add_report(root, r);
	if (!stream)
		add_hooks(root, r->interval.end);
	if (table && table->view)
		add_rows(root, table);
	document_print_and_free(out, root, stream);
}
