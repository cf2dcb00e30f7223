// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/links/features.h"
#include "collect/links.h"
#include "collect/sysfs.h"
#include "laws/try/planner.h"
#include "offloads/trial.h"
#include "util/parse.h"

#define PLAIN_PACKET_BYTES 65536

/* The kernel refuses to mix the generic flag with those for each IP version. */
static void turn_on_tx_checksums(struct planner *p, const struct target *t, bool essential)
{
	if (planner_turn_on(p, t, "tx-checksum-ip-generic", essential))
		return;
	planner_turn_on(p, t, "tx-checksum-ipv4", essential && !p->is_ipv6);
	planner_turn_on(p, t, "tx-checksum-ipv6", essential && p->is_ipv6);
}

/* Turns on a kind of segmentation, and what it cannot work without. */
static bool turn_on_segmentation(struct planner *p, const struct target *t, const char *name)
{
	if (!planner_turn_on(p, t, name, true))
		return false;
	planner_turn_on(p, t, "tx-scatter-gather", false);
	turn_on_tx_checksums(p, t, false);
	return true;
}

static void plan_checksum(struct planner *p, const struct target *t)
{
	turn_on_tx_checksums(p, t, true);
	if (t->is_port)
		planner_turn_on(p, t, "rx-checksum", true);
}

static void turn_on_tunnels(struct planner *p, const struct target *t, enum netdev_kind kind,
			    bool essential)
{
	if (!t->is_port || !planner_turn_on(p, t, tunnel_flag(kind), essential))
		return;
	if (kind == NETDEV_UDP_TUNNEL)
		planner_turn_on(p, t, "tx-udp_tnl-csum-segmentation", false);
	if (kind == NETDEV_GRE_TUNNEL)
		planner_turn_on(p, t, "tx-gre-csum-segmentation", false);
	/* Intel's NICs, among others, offload tunnels only together with this. */
	planner_turn_on(p, t, "tx-gso-partial", false);
}

static void plan_tso(struct planner *p, const struct target *t)
{
	static const char *const versions[] = { "tx-tcp-segmentation", "tx-tcp6-segmentation" };
	const struct path_device *tunnel = main_tunnel(p->request->measured);
	size_t count = p->change->count;

	if (!turn_on_segmentation(p, t, versions[p->is_ipv6]))
		return;
	if (p->change->count > count)
		planner_turn_on(p, t, versions[!p->is_ipv6], false);
	if (tunnel)
		turn_on_tunnels(p, t, tunnel->sample->kind, false);
}

static void plan_tunnel_offload(struct planner *p, const struct target *t)
{
	const struct path_device *tunnel = main_tunnel(p->request->measured);
	bool is_supported;

	if (!tunnel) {
		p->obstacle = "the traffic does not go through a VXLAN, Geneve, GRE or IP tunnel";
		return;
	}
	turn_on_tunnels(p, t, tunnel->sample->kind, true);
	is_supported = p->is_supported;
	plan_tso(p, t);
	p->is_supported = is_supported;
}

static void plan_gro(struct planner *p, const struct target *t)
{
	if (t->is_port)
		planner_turn_on(p, t, "rx-gro", true);
}

/* LRO breaks forwarding, so it is tried only if the catalogue has found it safe for this host. */
static bool uses_lro(const struct recipe_request *request)
{
	return request->effect && request->effect->remedy == &remedy_lro &&
	       request->effect->applicability == APPLICABLE;
}

static void plan_hw_gro(struct planner *p, const struct target *t)
{
	if (uses_lro(p->request)) {
		planner_turn_on(p, t, "rx-lro", true);
	} else if (t->is_port && planner_turn_on(p, t, "rx-gro-hw", true)) {
		planner_turn_on(p, t, "rx-checksum", false);
		planner_turn_on(p, t, "rx-gro", false);
	}
}

static void plan_udp_gso(struct planner *p, const struct target *t)
{
	turn_on_segmentation(p, t, "tx-udp-segmentation");
}

static void raise_size(struct planner *p, const struct target *t, const char *name, uint32_t size)
{
	struct item item = target_item(t, ITEM_SIZE, name);

	if (size <= PLAIN_PACKET_BYTES || !planner_read(p, &item))
		return;
	p->is_supported |= t->is_port;
	if (item.before <= PLAIN_PACKET_BYTES)
		planner_add(p, item, size);
}

/* Nothing makes an open IPv6 connection take up a new limit for sending, or give it up again. */
static void plan_big_tcp(struct planner *p, const struct target *t)
{
	struct item limit = target_item(t, ITEM_SIZE, "tso_max_size");
	bool sends = measured_sent_share(p->request->measured) >= 0.5;

	if (p->is_ipv6 && sends)
		p->obstacle =
			"open IPv6 connections keep their limit for sending, so the periods would not differ. Use 'laws record' before and after the change, and then 'laws compare'";
	if (!p->is_ipv6 && !kernel_can_refresh_connections())
		p->obstacle =
			"the sysctl net.ipv4.route.flush cannot be written, and open connections would keep their limit. Run laws as root on the host";
	if (!p->is_ipv6 && planner_read(p, &limit))
		raise_size(p, t, "gso_ipv4_max_size", MIN(limit.before, BIG_TCP_BYTES));
	if (!t->is_port || (sends && !p->is_supported))
		return;
	raise_size(p, t, p->is_ipv6 ? "gro_max_size" : "gro_ipv4_max_size", BIG_TCP_BYTES);
	/* Lowering IPv6's limit sets IPv4's too. */
	if (p->is_ipv6)
		planner_protect(p, t, ITEM_SIZE, "gro_ipv4_max_size");
}

static size_t count_queues(const struct target *t)
{
	size_t count = 0;

	while (path_exists(NETDEV "/queues/rx-%zu", "", t->name, count))
		count++;
	return count;
}

static bool is_adaptive(struct planner *p, const struct target *t, const char *name)
{
	struct item item = target_item(t, ITEM_COALESCING, name);

	return planner_read(p, &item) && item.before;
}

static void plan_coalescing(struct planner *p, const struct target *t)
{
	struct item delay = target_item(t, ITEM_COALESCING, "rx-usecs");

	if (!t->is_port || !planner_read(p, &delay))
		return;
	p->is_supported = true;
	if (delay.before || is_adaptive(p, t, "adaptive-rx"))
		return;
	if (kernel_queues_differ(&p->change->kernel, t->name, count_queues(t)))
		p->obstacle =
			"the queues have coalescing settings of their own, which the trial could not restore. 'ethtool --per-queue' shows and sets them";
	planner_add(p, delay, COALESCING_USECS);
	/* A queue that sends and receives on one interrupt may have one delay for both. */
	if (!is_adaptive(p, t, "adaptive-tx"))
		planner_protect(p, t, ITEM_COALESCING, "tx-usecs");
}

static void plan_flow_steering(struct planner *p, const struct target *t)
{
	struct item table = target_item(&(struct target){}, ITEM_FLOW_TABLE,
					"rps_sock_flow_entries");
	size_t queues = t->is_port ? count_queues(t) : 0;
	uint32_t each = 1;

	if (!queues)
		return;
	if (!planner_read(p, &table)) {
		p->obstacle =
			"the sysctl net.core.rps_sock_flow_entries is missing here. Run laws in the host's network namespace";
		return;
	}
	p->is_supported = true;
	if (!table.before)
		planner_add(p, table, STEERED_FLOWS);
	/* The kernel would round the number up to a power of two. */
	while (each * queues < (table.before ?: STEERED_FLOWS))
		each *= 2;
	for (size_t i = 0; i < queues; i++) {
		struct item queue = target_item(t, ITEM_QUEUE, format_text("rx-%zu", i).text);

		if (planner_read(p, &queue) && !queue.before)
			planner_add(p, queue, each);
	}
	if (p->request->allow_reset)
		planner_turn_on(p, t, "rx-ntuple-filter", true);
}

/* Each row of the catalogue has a recipe, or a reason why it has none. */
static const struct recipe {
	const char *names;
	void (*plan)(struct planner *p, const struct target *t);
	const char *reason;
} recipes[] = {
	{ "checksum", plan_checksum },
	{ "tso", plan_tso },
	{ "gro", plan_gro },
	{ "hw_gro", plan_hw_gro },
	{ "big_tcp", plan_big_tcp },
	{ "coalescing", plan_coalescing },
	{ "flow_steering", plan_flow_steering },
	{ "udp_gso", plan_udp_gso },
	{ "tunnel_offload", plan_tunnel_offload },
	{ "jumbo", .reason = "the switches and the peers must change too" },
	{ "iommu_passthrough", .reason = "it needs a reboot" },
	{ "notrack",
	  .reason =
		  "it changes the firewall, and would break connections that rely on NAT or on their state" },
	{ "tls, ipsec",
	  .reason = "only connections that are set up after the change are offloaded" },
	{ "sendfile, ktls_sendfile, zerocopy_send, zerocopy_receive, batching, connection_reuse",
	  .reason = "it is a change to the application" },
	{ "toe, rdma, dpu, faster_link, more_cpus", .reason = "it needs new hardware" },
};

static const struct recipe *recipe_of(const struct offload_rule *rule)
{
	return FIND(r, recipes, ARRAY_SIZE(recipes), is_one_of(rule->name, r->names));
}

enum status recipe_check(const struct offload_rule *rule, struct error *error)
{
	const struct recipe *recipe = recipe_of(rule);

	if (recipe && recipe->plan)
		return STATUS_OK;
	return fail(
		error, STATUS_USAGE,
		"%s cannot be tried on live traffic%s%s. Instead, run 'laws record -o before.laws', make the change as 'laws --offload %s' describes, run 'laws record -o after.laws', and then 'laws compare before.laws after.laws --offload %s'",
		rule->title, recipe ? ", because " : "", recipe ? recipe->reason : "", rule->name,
		rule->name);
}

/* Whenever a stacked device's features change, the kernel may withdraw its ports' request for LRO. */
static void protect_lro(struct planner *p)
{
	if (!FIND(i, p->change->items, p->change->count, i->kind == ITEM_FEATURE))
		return;
	for_each(t, p->targets, p->nr_targets) {
		struct item item = target_item(t, ITEM_FEATURE, "rx-lro");

		item.before = REQUESTED;
		if (planner_flags(p, t, item.name).requested)
			planner_add(p, item, REQUESTED);
	}
}

static enum status explain_failure(const struct planner *p, struct error *error)
{
	const struct offload_rule *rule = p->request->rule;
	char ports[160] = "";

	for_each(t, p->targets, p->nr_targets)
		if (t->is_port)
			append_item(ports, sizeof(ports), t->name);
	if (p->error)
		return fail(error, STATUS_FAILED,
			    "cannot read the settings of %s: %s; check it with ethtool", ports,
			    strerror(p->error));
	if (p->obstacle)
		return fail(error, STATUS_FAILED, "%s cannot be tried on %s, because %s",
			    rule->title, ports, p->obstacle);
	if (!p->is_supported)
		return fail(
			error, STATUS_FAILED,
			"the driver of %s has no setting for %s; 'laws --offload %s' says what it would need",
			ports, rule->title, rule->name);
	if (!FIND(i, p->change->items, p->change->count, item_is_changed(i)))
		return fail(
			error, STATUS_FAILED,
			"%s is already on for %s, so there is nothing to try; 'laws' lists the changes that would help",
			rule->title, ports);
	return STATUS_OK;
}

enum status recipe_plan(const struct recipe_request *request, struct trial_plan *plan,
			struct error *error)
{
	struct planner p = { request, plan, &plan->change,
			     .is_ipv6 = path_ipv6_share(request->measured->interval) > 0.5 };
	enum status status;

	*plan = (struct trial_plan){ { request->rule->name } };
	status = planner_find_targets(&p, error);
	/* A port can have LRO only once the devices above it do. */
	for (size_t i = 0; !status && i < p.nr_targets; i++)
		recipe_of(request->rule)
			->plan(&p, &p.targets[uses_lro(request) ? p.nr_targets - 1 - i : i]);
	protect_lro(&p);
	status = status ?: explain_failure(&p, error);
	free(p.targets);
	return status;
}
