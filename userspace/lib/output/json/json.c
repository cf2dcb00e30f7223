// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "util/format.h"
#include "util/escape.h"
#include "output/json/json.h"

#define SCHEMA 1

struct json_object *json_begin(void)
{
	struct json_object *root = must(json_object_new_object());

	add_count(root, "schema", SCHEMA, true);
	return root;
}

void add_warnings(struct json_object *to, const struct warnings *warnings)
{
	struct json_object *array = add_child(to, "warnings", json_object_new_array());

	for (size_t i = 0; i < warnings->count; i++) {
		struct json_object *row = add_row(array);

		add_text(row, "code", warnings->list[i].code);
		add_text(row, "message", warnings->list[i].message);
	}
}

static const char *text_of(struct json_object *object, bool one_line)
{
	int flags = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (!one_line)
		flags |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	return must((void *)json_object_to_json_string_ext(object, flags));
}

static void finish(FILE *out, struct json_object *root, bool stream)
{
	fprintf(out, "%s\n", text_of(root, stream));
	json_object_put(root);
}

static void add_prediction(struct json_object *to, struct prediction prediction)
{
	add_number(to, "benefit", prediction.benefit);
	add_text(to, "limit_before", limit_name(prediction.before));
	add_text(to, "limit_after", limit_name(prediction.after));
}

static void add_nic(struct json_object *to, struct ratios ratios)
{
	add_number(to, "alpha", ratios.alpha);
	add_number(to, "beta", ratios.beta);
	add_number(to, "offload_share", ratios.share);
}

static void add_offload(struct json_object *to, const struct offload *offload)
{
	add_nic(to, offload->ratios);
	add_prediction(to, offload->prediction);
	add_number(to, "benefit_low", offload->benefit.low);
	add_number(to, "benefit_high", offload->benefit.high);
	add_number(to, "cpus_freed", offload->cpus_freed);
}

static void add_change_offload(struct json_object *row, const struct offload *offload)
{
	add_text(row, "name", offload->name);
	add_offload(row, offload);
	add_number(row, "added_share", offload->ratios.added);
}

/* With no samples, RDMA is all of the catalogue that can be judged. */
static void add_catalogue(struct json_object *offloads, const struct report *r)
{
	for (size_t i = 0; i < r->nr_offers || !i; i++) {
		const struct offload *offload = r->nr_offers ? &r->offers[i].offload :
							       &r->rdma_offload;
		struct json_object *row = add_row(offloads);

		add_change_offload(row, offload);
		if (!strcmp(offload->name, r->rdma_offload.name))
			add_text(row, "basis", r->rdma_profile ? "profile" : "assumed");
		if (r->nr_offers)
			json_add_offer(row, &r->offers[i], r);
	}
}

static void add_times(struct json_object *root, const struct interval *in, bool known)
{
	struct json_object *all = add_child(root, "time_ns", json_object_new_object());
	struct json_object *local = add_child(root, "local_time_ns", json_object_new_object());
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

static void add_counters(struct json_object *root, const struct interval *in, bool known)
{
	static const struct {
		const char *group, *key;
		enum laws_counter id;
		bool host_wide;
	} fields[] = {
		{ "payload_bytes", "tcp_tx", LAWS_C_TCP_TX_BYTES },
		{ "payload_bytes", "tcp_rx", LAWS_C_TCP_RX_BYTES },
		{ "local_bytes", "tcp_tx", LAWS_C_TCP_TX_LOCAL_BYTES },
		{ "local_bytes", "tcp_rx", LAWS_C_TCP_RX_LOCAL_BYTES },
		{ "calls", "tcp_tx", LAWS_C_TCP_TX_CALLS },
		{ "calls", "tcp_rx", LAWS_C_TCP_RX_CALLS },
		{ "calls", "tcp_empty", LAWS_C_TCP_EMPTY_CALLS },
		{ "connections", "outgoing", LAWS_C_TCP_CONNECTS },
		{ "connections", "incoming", LAWS_C_TCP_ACCEPTS },
		{ "packets", "rx", LAWS_C_RX_PACKETS, true },
		{ "lost_events", "probes", LAWS_C_LOST_PROBES, true },
		{ "lost_events", "tasks", LAWS_C_LOST_TASKS, true },
		{ "lost_events", "exits", LAWS_C_LOST_EXITS, true },
		{ "lost_events", "unseen_steps", LAWS_C_UNSEEN_STEPS, true },
	};
	const struct counts *counts = &in->counts;
	bool has_bytes = known;

	known &= !in->end->sampled_only;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		add_count(group_of(root, fields[i].group), fields[i].key,
			  (fields[i].host_wide ? in->host : in)->counts.counter[fields[i].id],
			  strstr(fields[i].group, "bytes") ? has_bytes : known);
	add_sizes(group_of(root, "call_sizes"), "tcp_tx", known ? counts->tx_sizes : NULL);
	add_sizes(group_of(root, "call_sizes"), "tcp_rx", known ? counts->rx_sizes : NULL);
	add_number(root, "softirq_not_tcp_share",
		   (known ? (double)counts->counter[LAWS_C_NOT_TCP_NS] : NAN) /
			   (double)counts->state[LAWS_STATE_NET_RX].all);
	add_count(root, "spin_ns", counts->counter[LAWS_C_SPIN_NS], known);
}

static void add_links(struct json_object *root, const struct report *r)
{
	struct json_object *array = add_child(root, "links", json_object_new_array());

	for (size_t i = 0; i < r->interval->nr_links; i++) {
		const struct link_report *link = &r->links[i];
		struct json_object *row = add_row(array);

		add_text(row, "name", link->usage->name);
		add_number(row, "speed_bits_per_s", link->speed);
		add_number(row, "utilization", link->utilization);
		add_number(row, "tx_bits_per_s", 8 * link->usage->tx_bytes);
		add_number(row, "rx_bits_per_s", 8 * link->usage->rx_bytes);
	}
	add_text(root, "limiting_link", r->limiting ? r->limiting->usage->name : NULL);
}

static void add_hooks(struct json_object *root, const struct snapshot *snapshot)
{
	static const char *const kinds[] = {
		[LAWS_HOOK_TRACEPOINT] = "tracepoint",
		[LAWS_HOOK_FTRACE] = "ftrace",
		[LAWS_HOOK_KRETPROBE] = "kretprobe",
		[LAWS_HOOK_CALLBACK] = "callback",
	};
	struct json_object *array = add_child(root, "hooks", json_object_new_array());

	for (size_t i = 0; i < snapshot->nr_hooks; i++) {
		const struct hook_info *hook = &snapshot->hooks[i];
		struct json_object *row = add_row(array);

		add_text(row, "name", hook->name);
		add_text(row, "kind", hook->kind < ARRAY_SIZE(kinds) ? kinds[hook->kind] : NULL);
		add_child(row, "live", json_object_new_boolean(hook->live));
	}
}

static void add_owner_keys(struct json_object *to, const struct owner *owner)
{
	add_text(to, "name", owner->name);
	add_text(to, "kind", owner_kind_name(owner->kind));
	add_count(to, "pid", owner->pid, owner->pid);
	add_text(to, "cgroup", owner->cgroup);
}

static void add_report(struct json_object *root, const struct report *r)
{
	const struct interval *in = r->interval;
	bool known = r->traffic != TRAFFIC_UNKNOWN;
	struct json_object *offloads;

	add_number(root, "interval_s", in->seconds);
	add_number(root, "watched_s", in->gap ? NAN : in->watched_s);
	add_number(root, "cpus", in->gap ? NAN : in->cpus);
	add_number(root, "cpu_utilization", r->busy);
	if (in->owner) {
		add_number(root, "quota_cpus", in->quota ?: NAN);
		add_number(root, "o_estimated_share", r->estimated_share);
	}
	add_times(root, in, known);
	add_counters(root, in, known);
	add_links(root, r);
	json_add_rdma(root, r);

	add_number(root, "payload_bytes_per_s", r->bytes);
	add_number(root, "a_ns_per_byte", r->a);
	add_number(root, "o_ns_per_byte", r->o);
	add_number(root, "gamma", r->gamma);
	add_number(root, "sigma", r->sigma);
	add_offload(root, report_offload(r));
	add_number(root, "break_even_alpha", r->break_even_alpha);
	add_number(root, "break_even_nic_bits_per_s", r->break_even_rate);

	offloads = add_child(root, "offloads", json_object_new_array());
	for (size_t i = 0; i < r->nr_offloads; i++) {
		struct json_object *row = add_row(offloads);

		add_text(row, "name", r->offloads[i].name);
		add_offload(row, &r->offloads[i]);
	}
	if (r->change_profile)
		add_change_offload(add_row(offloads), &r->change_offload);
	add_catalogue(offloads, r);
	add_text(root, "verdict", r->verdict);
	add_text(root, "verdict_code", r->verdict_code);
	add_warnings(root, &r->warnings);
}

/* Each row is turned into its line at once: thousands of them as trees would take 100 MB. */
static void add_rows(struct json_object *root, const struct table *table)
{
	struct json_object *array = table->known ? must(json_object_new_array()) : NULL;

	add_text(root, "by", view_name(table->view));
	json_object_object_add(root, "rows", array);
	for (size_t i = 0; i < table->owners.count; i++) {
		struct json_object *tree = must(json_object_new_object());
		struct part part;

		part_make(&part, table->host, table->rows[i].owner, table->what_if);
		add_owner_keys(tree, table->rows[i].owner);
		add_report(tree, &part.report);
		part_free(&part);
		json_object_set_serializer(add_row(array), json_object_userdata_to_json_string,
					   must(strdup(text_of(tree, true))),
					   json_object_free_userdata);
		json_object_put(tree);
	}
}

void add_subject(struct json_object *to, const struct report *r)
{
	const struct interval *in = r->interval;

	add_text(to, "host", in->end->host);
	add_text(to, "end_time", format_utc_time((int64_t)in->end->wall_ns).text);
	if (in->owner)
		add_owner_keys(group_of(to, "scope"), in->owner);
	add_text(to, "source", in->end->sampled_only ? "samples" : "module");
	add_report(to, r);
	json_add_samples(to, r);
	if (!in->owner)
		add_number(to, "own_cost", report_own_cost(r));
	if (in->history && in->history->path)
		json_add_recording(group_of(to, "recording"), r);
}

void json_fleet(FILE *out, const struct fleet *fleet)
{
	struct json_object *root = json_begin();
	struct json_object *hosts = add_child(root, "hosts", json_object_new_array());

	for (size_t i = 0; i < fleet->count; i++)
		add_subject(add_row(hosts), fleet->hosts[i]);
	finish(out, root, false);
}

void json_report(FILE *out, const struct report *r, const struct table *table, bool stream)
{
	struct json_object *root = json_begin();

	add_subject(root, r);
	if (!stream)
		add_hooks(root, r->interval->end);
	if (table && table->view)
		add_rows(root, table);
	finish(out, root, stream);
}

static void add_case(struct json_object *to, struct ratios ratios, struct prediction prediction)
{
	add_number(to, "gamma", ratios.gamma);
	add_number(to, "sigma", ratios.sigma);
	add_nic(to, ratios);
	add_prediction(to, prediction);
}

void json_sweep(FILE *out, const struct sweep *study)
{
	struct json_object *root = json_begin(), *band, *points;

	add_case(root, study->ratios, study->prediction);
	add_number(root, "peak_benefit", study->peak_benefit);
	add_number(root, "peak_gamma", study->peak_gamma);
	add_number(root, "break_even_alpha", study->break_even_alpha);

	band = add_child(root, "band", json_object_new_object());
	add_number(band, "min_benefit", study->band_benefit);
	add_number(band, "gamma_low", study->band.low);
	add_number(band, "gamma_high", study->band.high);

	add_text(root, "swept", sweep_axis_name(study->sweep));
	points = add_child(root, "sweep", json_object_new_array());
	for (size_t i = 0; i < study->nr_points; i++)
		add_case(add_row(points), study->points[i].ratios, study->points[i].prediction);
	add_warnings(root, &study->warnings);
	finish(out, root, false);
}
