// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "output/output.h"
#include "snapshot/rows.h"

#define CPUS 8
#define MS 1000000ULL

/* Each test describes one second on a made-up host, whose one link carries what its rows send. */
static struct snapshot start, end;
static const struct what_if what_if = { NAN, NAN, NAN, NAN, NAN };
static struct report host;
static struct owner owner;
static struct report scoped;
static struct owner_table table;

enum {
	OVERFLOW = 1,
	UNOWNED,
	SHARED,
	ROOT
};

static struct row_sample *put_row(struct snapshot *snapshot, uint64_t id, enum laws_row_kind kind,
				  const char *name, uint64_t heir)
{
	struct row_sample *row = PUSH(snapshot->rows, snapshot->nr_rows);

	*row = (struct row_sample){ id, heir, kind, must(strdup(name)) };
	row->pid = kind == LAWS_ROW_PROCESS ? (uint32_t)id : 0;
	return row;
}

static void spend(uint64_t id, enum laws_state state, uint64_t ms)
{
	snapshot_row(&end, id)->counts.state[state].all += ms * MS;
	snapshot_row(&end, UNOWNED)->counts.state[LAWS_STATE_IDLE].all -= ms * MS;
	for (size_t i = 0; i < CPUS; i++) {
		end.cpus[i].counts.state[state].all += ms * MS / CPUS;
		end.cpus[i].counts.state[LAWS_STATE_IDLE].all -= ms * MS / CPUS;
	}
}

static void count(uint64_t id, enum laws_counter counter, uint64_t amount)
{
	snapshot_row(&end, id)->counts.counter[counter] += amount;
	end.cpus[0].counts.counter[counter] += amount;
	if (counter == LAWS_C_TCP_TX_BYTES)
		end.links[0].flow.tx_bytes += amount;
}

static void add_service(uint64_t id, const char *cgroup, uint64_t app_ms, uint64_t send_ms,
			uint64_t bytes)
{
	put_row(&end, id, LAWS_ROW_CGROUP, cgroup, ROOT);
	put_row(&end, id + 1, LAWS_ROW_PROCESS, "a\033[2J", id);
	spend(id + 1, LAWS_STATE_APP, app_ms);
	spend(id + 1, LAWS_STATE_TCP_SEND, send_ms);
	count(id + 1, LAWS_C_TCP_TX_BYTES, bytes);
}

static void forget(void)
{
	owner_table_free(&table);
	report_free(&scoped);
	free(owner.name);
	owner.name = NULL;
	report_free(&host);
}

/* Every table is also printed in every form, which must show no NaN. */
static const struct report *judge(struct scope scope, enum view view)
{
	const struct report *report = &host;
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	forget();
	interval_make(&host.interval, &start, &end, &(struct cpu_list){});
	report_make(&host, NULL, &what_if, false);
	owner_table_make(&table, &host, view, &scope);
	if (!scope_is_host(&scope)) {
		owner_of_scope(&owner, &host.interval, &scope);
		report_make_for_owner(&scoped, &host, &owner, false);
		report = &scoped;
	}

	text_report(out, report, &table, (struct style){});
	text_batch(out, report, &table, (struct style){});
	json_report(out, report, &table, false);
	fclose(out);
	assert_null(strcasestr(text, "nan"));
	assert_null(strcasestr(text, "inf"));
	assert_null(strchr(text, '\033'));
	free(text);
	return report;
}

static const struct counts *counts_of(const char *name)
{
	for (size_t i = 0; i < table.owners.count; i++)
		if (!strcmp(table.owners.list[i].name, name))
			return &table.owners.list[i].counts;
	assert_string_equal(name, "the name of a row");
	abort();
}

static int set_up(void **unused)
{
	static const struct state_info states[] = {
		[LAWS_STATE_IDLE] = { "idle", LAWS_CLASS_IDLE },
		[LAWS_STATE_APP] = { "app", LAWS_CLASS_APP },
		[LAWS_STATE_TCP_SEND] = { "tcp_send", LAWS_CLASS_OVERHEAD },
		[LAWS_STATE_NET_RX] = { "net_rx", LAWS_CLASS_OVERHEAD },
	};

	for (struct snapshot *s = &start; s; s = s == &start ? &end : NULL) {
		*s = (struct snapshot){ .has_ledger = true };
		*PUSH(s->links, s->nr_links) = (struct link_sample){ "eth0", 1, .counted = true,
								     .speed = 80e9 };
		put_row(s, OVERFLOW, LAWS_ROW_OVERFLOW, "", 0);
		put_row(s, UNOWNED, LAWS_ROW_UNOWNED, "", 0);
		put_row(s, SHARED, LAWS_ROW_SHARED, "", 0);
		put_row(s, ROOT, LAWS_ROW_CGROUP, "/", 0);
	}
	end.time_ns = end.links_time_ns = end.watched_ns = NS_PER_S;
	memcpy(end.states, states, sizeof(states));
	for (unsigned int nr = 0; nr < CPUS; nr++) {
		*PUSH(end.cpus, end.nr_cpus) = (struct cpu_sample){ nr, nr, NS_PER_S };
		end.cpus[nr].counts.state[LAWS_STATE_IDLE].all = NS_PER_S;
	}
	snapshot_row(&end, UNOWNED)->counts.state[LAWS_STATE_IDLE].all = CPUS * NS_PER_S;
	return 0;
}

static int tear_down(void **unused)
{
	forget();
	snapshot_free(&start);
	snapshot_free(&end);
	return 0;
}

/* Of 10 GB/s, 6 are another's. So B is 4 GB/s, and N / o is 8 GB/s. */
static void a_scope_has_its_own_traffic_and_the_spare_capacity(void **state)
{
	const struct report *r;

	add_service(10, "/web", 2000, 1000, 1000000000);
	add_service(20, "/webmail", 400, 3000, 6000000000);
	r = judge((struct scope){ .cgroup = "/web" }, VIEW_PROCESS);
	assert_near(r->measured.a, 2);
	assert_near(r->measured.o, 1);
	assert_near(r->measured.sigma, 2);
	assert_near(predictions_nic(&r->predicted)->likely.benefit, 0.5);
	assert_int_equal(table.owners.count, 1);

	snapshot_row(&end, 10)->limits.cpus = 4;
	assert_near(judge((struct scope){ .cgroup = "/web" }, VIEW_NONE)->measured.sigma, 1);
}

/* Its tasks take 3 of the 4 ns a byte, and would take 2. */
static void a_quota_covers_only_the_time_in_tasks(void **state)
{
	const struct report *r;

	add_service(10, "/web", 2000, 1000, 1000000000);
	spend(11, LAWS_STATE_NET_RX, 1000);
	snapshot_row(&end, 10)->limits.quota = 3;
	r = judge((struct scope){ .cgroup = "/web" }, VIEW_CGROUP);
	assert_near(predictions_nic(&r->predicted)->likely.benefit, 0.5);
	assert_int_equal(predictions_nic(&r->predicted)->likely.before, LIMIT_QUOTA);
	assert_int_equal(predictions_nic(&r->predicted)->likely.after, LIMIT_QUOTA);
	assert_string_equal(r->advice.verdict_code, "raise_the_quota");
	assert_near(r->measured.estimated_share, 0.5);
}

/* Two services use all of their slice's quota. The small one uses a twentieth of it. */
static void a_quota_that_others_use_up_is_full(void **state)
{
	const struct report *r;

	put_row(&end, 9, LAWS_ROW_CGROUP, "/slice", ROOT);
	add_service(10, "/slice/web", 50, 50, 50000000);
	add_service(20, "/slice/batch", 1900, 0, 0);
	snapshot_row(&end, 10)->heir = snapshot_row(&end, 20)->heir = 9;
	for_each(row, end.rows, end.nr_rows)
		row->limits.quota = row->id >= 9 ? 2 : 0;
	r = judge((struct scope){ .cgroup = "/slice/web" }, VIEW_PROCESS);
	assert_near(measured_load(&r->measured), 1);
	assert_string_equal(r->advice.verdict_code, "raise_the_quota");
	assert_int_equal(r->advice.decision.obstacle, OBSTACLE_QUOTA);

	/* Equal quotas of separate cgroups are not shared. */
	snapshot_row(&end, 9)->limits.quota = 0;
	r = judge((struct scope){ .cgroup = "/slice/web" }, VIEW_PROCESS);
	assert_near(r->measured.quota_load, 0.05);
}

static void shared_time_goes_by_packets(void **state)
{
	add_service(10, "/a", 100, 100, 1000000);
	add_service(20, "/b", 100, 100, 9000000);
	add_service(30, "/hog", 900, 0, 0);
	spend(SHARED, LAWS_STATE_NET_RX, 800);
	count(11, LAWS_C_PACKETS, 5);
	count(21, LAWS_C_PACKETS, 1);
	count(UNOWNED, LAWS_C_PACKETS, 2);
	judge((struct scope){}, VIEW_CGROUP);
	assert_int_equal(counts_of("/a")->state[LAWS_STATE_NET_RX].all, 500 * MS);
	assert_int_equal(counts_of("/b")->state[LAWS_STATE_NET_RX].all, 100 * MS);
	assert_int_equal(counts_of("/hog")->state[LAWS_STATE_NET_RX].all, 0);
	assert_int_equal(counts_of("(unowned)")->state[LAWS_STATE_NET_RX].all, 200 * MS);
	assert_true(has_warning(&host.advice.warnings, "bystanders"));
}

static void what_a_folded_row_had_before_is_not_counted_again(void **state)
{
	put_row(&start, 10, LAWS_ROW_CGROUP, "/a", ROOT);
	put_row(&start, 11, LAWS_ROW_CGROUP, "/a/gone", 10)->counts.counter[LAWS_C_TCP_TX_BYTES] =
		20;
	put_row(&start, 12, LAWS_ROW_PROCESS, "gone", 11)->counts.counter[LAWS_C_TCP_TX_BYTES] =
		300;
	put_row(&end, 10, LAWS_ROW_CGROUP, "/a", ROOT)->counts.counter[LAWS_C_TCP_TX_BYTES] = 327;
	judge((struct scope){}, VIEW_PROCESS);
	assert_int_equal(counts_of("(others in /a)")->counter[LAWS_C_TCP_TX_BYTES], 7);
}

static void a_reused_pid_is_another_process(void **state)
{
	add_service(10, "/a", 100, 100, 1000000);
	add_service(20, "/b", 100, 100, 9000000);
	snapshot_row(&end, 21)->pid = 11;
	snapshot_row(&end, 21)->start_ns = 500;
	assert_near(judge((struct scope){ { 11 }, 1, .since_ns = 499 }, VIEW_NONE)->measured.bytes,
		    1000000);
	judge((struct scope){}, VIEW_PROCESS);
	assert_int_equal(table.rows[0].owner->pid, 11);
	assert_int_equal(table.rows[1].owner->pid, 11);
}

static void one_full_thread_is_named_wherever_it_runs(void **state)
{
	add_service(10, "/a", 600, 384, 1000000000);
	assert_true(has_warning(&judge((struct scope){}, VIEW_NONE)->advice.warnings,
				"one_thread_full"));
	assert_string_equal(host.advice.verdict_code, "light_load");
	snapshot_row(&end, 11)->one_thread = true;
	assert_string_equal(judge((struct scope){ .cgroup = "/a" }, VIEW_NONE)->advice.verdict_code,
			    "spread_the_load");
}

static void tables_that_began_again_give_no_rows(void **state)
{
	start.rows[0].id = 0;
	judge((struct scope){}, VIEW_CGROUP);
	assert_false(table.known);
}

static void unknown_figures_sort_last_either_way(void **state)
{
	add_service(10, "/a", 100, 100, 1000000);
	add_service(20, "/b", 300, 100, 1000000);
	add_service(30, "/hog", 900, 0, 0);
	judge((struct scope){}, VIEW_CGROUP);
	owner_table_sort(&table, COLUMN_GAMMA, false);
	assert_string_equal(table.rows[0].owner->name, "/b");
	owner_table_sort(&table, COLUMN_GAMMA, true);
	assert_string_equal(table.rows[0].owner->name, "/a");
	assert_unknown(table.rows[2].value[COLUMN_GAMMA]);
}

/* One process of /web exits during the interval, and the module adds its row to the cgroup's. */
static void merging_processes_leaves_the_cgroups_the_same(void **state)
{
	struct counts web, root;

	put_row(&start, 10, LAWS_ROW_CGROUP, "/web", ROOT);
	put_row(&start, 9000, LAWS_ROW_PROCESS, "exits", 10)->counts.state[LAWS_STATE_APP].all =
		70 * MS;
	add_service(10, "/web", 200, 100, 1000000);
	count(11, LAWS_C_PACKETS, 5);
	snapshot_row(&end, 10)->counts.state[LAWS_STATE_APP].all = 70 * MS;
	put_row(&end, 20, LAWS_ROW_PROCESS, "kworker", ROOT)->pid = 0;
	spend(20, LAWS_STATE_APP, 8);
	spend(SHARED, LAWS_STATE_NET_RX, 40);
	judge((struct scope){}, VIEW_CGROUP);
	web = *counts_of("/web");
	root = *counts_of("/");
	assert_int_equal(web.state[LAWS_STATE_APP].all, 200 * MS);

	forget();
	merge_process_rows(&start);
	merge_process_rows(&end);
	assert_null(snapshot_row(&end, 11));
	assert_non_null(snapshot_row(&end, 20));
	judge((struct scope){}, VIEW_CGROUP);
	assert_memory_equal(counts_of("/web"), &web, sizeof(web));
	assert_memory_equal(counts_of("/"), &root, sizeof(root));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_scope_has_its_own_traffic_and_the_spare_capacity),
		TEST(a_quota_covers_only_the_time_in_tasks),
		TEST(a_quota_that_others_use_up_is_full),
		TEST(shared_time_goes_by_packets),
		TEST(what_a_folded_row_had_before_is_not_counted_again),
		TEST(merging_processes_leaves_the_cgroups_the_same),
		TEST(a_reused_pid_is_another_process),
		TEST(one_full_thread_is_named_wherever_it_runs),
		TEST(tables_that_began_again_give_no_rows),
		TEST(unknown_figures_sort_last_either_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
