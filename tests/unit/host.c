// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/host.h"

static char root[PATH_MAX];
static struct snapshot snapshot;

/* Makes the directories that lead to a path under the root. */
static char *path_to(const char *dir, const char *name, const char *file)
{
	static char path[PATH_MAX];

	*path = '\0';
	append(path, sizeof(path), "%s/%s/%s/%s", root, dir, name, file);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	return path;
}

static void put(const char *path, const char *text)
{
	FILE *file = must(fopen(path, "w"));

	fprintf(file, "%s\n", text);
	assert_int_equal(fclose(file), 0);
}

static void set(const char *device, const char *file, const char *text)
{
	put(path_to("sys/class/net", device, file), text);
}

/* @mark is "device" for a port, "bonding" for a bond, and so on. */
static void add_device(const char *name, const char *mark, const char *speed, const char *master)
{
	static int index;
	char text[32] = "";

	append(text, sizeof(text), "%d", ++index);
	set(name, "ifindex", text);
	set(name, "iflink", text);
	set(name, mark, "");
	set(name, "statistics/rx_bytes", "1000");
	set(name, "statistics/tx_bytes", "2000");
	set(name, "statistics/rx_packets", "1");
	set(name, "statistics/tx_packets", "2");
	if (speed)
		set(name, "speed", speed);
	if (master) {
		*text = '\0';
		append(text, sizeof(text), "../%s", master);
		assert_int_equal(symlink(text, path_to("sys/class/net", name, "master")), 0);
	}
}

static int make_root(void **unused)
{
	*root = '\0';
	append(root, sizeof(root), "%s/laws-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return !mkdtemp(root);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int remove_root(void **unused)
{
	snapshot_free(&snapshot);
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void expect_only_link(const char *name, double speed)
{
	assert_int_equal(snapshot.nr_links, 1);
	assert_string_equal(snapshot.links[0].name, name);
	assert_near(snapshot.links[0].speed, speed);
	assert_int_equal(snapshot.links[0].flow.tx_bytes, 2000);
}

static void a_bridge_over_a_bond_is_one_link(void **state)
{
	add_device("eth0", "device", "25000", "bond0");
	add_device("eth1", "device", "25000", "bond0");
	add_device("bond0", "bonding", "50000", "br0");
	add_device("br0", "bridge", "10000", NULL);
	add_device("br0.7", "uevent", "10000", NULL);
	add_device("veth0", "uevent", "10000", "br0");
	read_links(root, NULL, &snapshot);
	expect_only_link("bond0", 50e9);
}

static void a_synthetic_nic_and_its_vf_are_one_link(void **state)
{
	add_device("eth0", "device", "40000", NULL);
	add_device("enP1s1", "device", "40000", "eth0");
	read_links(root, NULL, &snapshot);
	expect_only_link("eth0", 40e9);
}

static void an_ipoib_partition_is_not_a_second_link(void **state)
{
	add_device("ib0", "device", "100000", NULL);
	add_device("ib0.8001", "device", "100000", NULL);
	set("ib0.8001", "iflink", "999");
	read_links(root, NULL, &snapshot);
	expect_only_link("ib0", 100e9);
}

static void a_named_device_is_the_link_whatever_it_is(void **state)
{
	add_device("eth0", "device", "25000", NULL);
	add_device("veth0", "uevent", "10000", NULL);
	read_links(root, "veth0", &snapshot);
	expect_only_link("veth0", 10e9);
	assert_true(device_exists(root, "veth0"));
	assert_false(device_exists(root, "../net/eth0"));
	assert_false(device_exists(root, ""));
}

static void odd_speeds_are_unknown(void **state)
{
	add_device("eth0", "device", "-1", NULL);
	add_device("eth1", "device", NULL, NULL);
	add_device("eth2", "device", "0", NULL);
	add_device("eth3", "device", "4294967295", NULL);
	add_device("eth4", "device", "65535", NULL);
	set("eth4", "statistics/rx_bytes", "N/A");
	read_links(root, NULL, &snapshot);
	assert_int_equal(snapshot.nr_links, 5);
	for (size_t i = 0; i < snapshot.nr_links; i++) {
		assert_unknown(snapshot.links[i].speed);
		assert_int_equal(snapshot.links[i].counted, i != 4);
	}
}

static void cores_and_steal_survive_gaps_in_cpu_numbers(void **state)
{
	for (unsigned int nr = 0; nr <= 8; nr += 8)
		*PUSH(snapshot.cpus, snapshot.nr_cpus) = (struct cpu_sample){ nr, nr };
	put(path_to("sys/devices/system/cpu", "cpu8", "topology/thread_siblings_list"), "0,8");
	put(path_to("proc", ".", "stat"), "cpu  1 2 3 4 5 6 7 900 0 0\n"
					  "cpu0 1 2 3 4 5 6 7 100 0 0\n"
					  "cpu3 1 2 3 4 5 6 7 500 0 0\n"
					  "cpu8 1 2 3 4 5 6 7 300 0 0\nintr 5");
	read_cpus(root, &snapshot);
	assert_int_equal(snapshot.cpus[1].core, 0);
	assert_int_equal(snapshot.cpus[0].steal_ns, 1 * NS_PER_S);
	assert_int_equal(snapshot.cpus[1].steal_ns, 3 * NS_PER_S);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_bridge_over_a_bond_is_one_link, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(a_synthetic_nic_and_its_vf_are_one_link, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(an_ipoib_partition_is_not_a_second_link, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(a_named_device_is_the_link_whatever_it_is,
						make_root, remove_root),
		cmocka_unit_test_setup_teardown(odd_speeds_are_unknown, make_root, remove_root),
		cmocka_unit_test_setup_teardown(cores_and_steal_survive_gaps_in_cpu_numbers,
						make_root, remove_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
