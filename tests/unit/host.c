// SPDX-License-Identifier: GPL-2.0-only
#include "links/netdevs.h"

#include "collect/sysfs.h"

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

static void any_named_device_can_be_the_link(void **state)
{
	add_device("eth0", "device", "25000", NULL);
	add_device("veth0", "uevent", "10000", NULL);
	read_links(root, "veth0", &snapshot);
	expect_only_link("veth0", 10e9);
	assert_true(device_exists(root, "veth0"));
	assert_false(device_exists(root, "../net/eth0"));
	assert_false(device_exists(root, ""));
}

static void placeholder_speeds_are_unknown(void **state)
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

static void set_port(const char *device, const char *file, const char *text)
{
	char name[64] = "";

	append(name, sizeof(name), "%s/ports/1", device);
	put(path_to("sys/class/infiniband", name, file), text);
}

/* Without @words the port has no counters directory. */
static void add_port(const char *device, const char *rate, const char *words)
{
	set_port(device, "rate", rate);
	if (words) {
		set_port(device, "counters/port_xmit_data", words);
		set_port(device, "counters/port_rcv_data", "1");
	}
}

static void port_data_counters_are_in_units_of_four_bytes(void **state)
{
	add_port("mlx5_0", "100 Gb/sec (4X EDR)", "500");
	add_port("mlx5_1", "2.5 Gb/sec (1X SDR)", "500");
	add_port("mlx5_2", "0 GB/sec", "500");
	read_links(root, NULL, &snapshot);
	assert_int_equal(snapshot.nr_links, 3);
	for (size_t i = 0; i < snapshot.nr_links; i++)
		assert_int_equal(snapshot.links[i].flow.tx_bytes, 2000);
	assert_string_equal(snapshot.links[0].name, "mlx5_0/1");
	assert_near(snapshot.links[0].speed, 100e9);
	assert_near(snapshot.links[1].speed, 2e9);
	assert_unknown(snapshot.links[2].speed);
	assert_true(device_exists(root, "mlx5_1/1"));
}

static void a_port_without_counters_does_not_hide_other_links(void **state)
{
	add_port("a", "100 Gb/sec (4X EDR)", "N/A (no PMA)");
	add_port("b", "100 Gb/sec (4X EDR)", NULL);
	add_port("c", "100 Gb/sec (4X EDR)", "4294967295");
	add_port("d", "200 Gb/sec (4X HDR)", "500");
	read_links(root, NULL, &snapshot);
	expect_only_link("d/1", 200e9);
	assert_int_equal(snapshot.nr_ports, 4);
	for (size_t i = 0; i < snapshot.nr_ports; i++)
		assert_int_equal(snapshot.ports[i].has_bytes, i == 3);
}

static void a_port_and_its_ipoib_device_are_one_link(void **state)
{
	add_device("ib0", "device", "100000", NULL);
	set("ib0", "type", "32");
	set("ib0", "dev_port", "0");
	add_port("mlx5_0", "100 Gb/sec (4X EDR)", "500");
	put(path_to("sys/class/infiniband", "mlx5_0", "device/net/ib0"), "");
	read_links(root, NULL, &snapshot);
	expect_only_link("mlx5_0/1", 100e9);
	assert_true(snapshot.ports[0].has_netdev);
	assert_true(device_exists(root, "ib0"));
}

static void bonded_ipoib_and_its_partitions_are_not_rdma(void **state)
{
	char parent[32];

	add_device("bond0", "bonding", "100000", NULL);
	add_device("ib0", "device", "100000", "bond0");
	add_device("ib0.8001", "uevent", "100000", NULL);
	set("ib0", "type", "32");
	set("ib0", "dev_port", "0");
	set("ib0.8001", "type", "32");
	assert_true(read_line(parent, sizeof(parent), "%s/sys/class/net/ib0/ifindex", root));
	set("ib0.8001", "iflink", parent);
	add_port("mlx5_0", "100 Gb/sec (4X EDR)", "500");
	put(path_to("sys/class/infiniband", "mlx5_0", "device/net/ib0"), "");
	read_links(root, NULL, &snapshot);
	expect_only_link("mlx5_0/1", 100e9);
	assert_true(snapshot.ports[0].has_netdev);
	assert_int_equal(snapshot.ports[0].netdev.tx_bytes, 2000 + 2000);
}

static void a_roce_port_and_its_ethernet_device_are_one_link(void **state)
{
	add_device("eth0", "device", "25000", "bond0");
	add_device("bond0", "bonding", "50000", NULL);
	add_port("mlx5_0", "25 Gb/sec (1X EDR)", "500");
	set_port("mlx5_0", "gid_attrs/ndevs/0", "eth0");
	read_links(root, NULL, &snapshot);
	assert_int_equal(snapshot.nr_links, 1);
	assert_near(snapshot.links[0].speed, 50e9);
	assert_int_equal(snapshot.links[0].flow.tx_bytes, 2000 + 2000);
}

static void soft_roce_adds_no_bytes_to_its_link(void **state)
{
	add_device("eth0", "device", "25000", NULL);
	add_device("eth0.7", "lower_eth0", "25000", NULL);
	for (int i = 0; i < 2; i++) {
		const char *name = i ? "rxe1" : "rxe0";

		add_port(name, "25 Gb/sec (1X EDR)", "500");
		put(path_to("sys/class/infiniband", name, "node_desc"), "rxe");
		set_port(name, "gid_attrs/ndevs/0", i ? "eth0.7" : "eth0");
	}
	read_links(root, NULL, &snapshot);
	expect_only_link("eth0", 25e9);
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
		cmocka_unit_test_setup_teardown(any_named_device_can_be_the_link, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(placeholder_speeds_are_unknown, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(port_data_counters_are_in_units_of_four_bytes,
						make_root, remove_root),
		cmocka_unit_test_setup_teardown(a_port_without_counters_does_not_hide_other_links,
						make_root, remove_root),
		cmocka_unit_test_setup_teardown(bonded_ipoib_and_its_partitions_are_not_rdma,
						make_root, remove_root),
		cmocka_unit_test_setup_teardown(a_port_and_its_ipoib_device_are_one_link, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(a_roce_port_and_its_ethernet_device_are_one_link,
						make_root, remove_root),
		cmocka_unit_test_setup_teardown(soft_roce_adds_no_bytes_to_its_link, make_root,
						remove_root),
		cmocka_unit_test_setup_teardown(cores_and_steal_survive_gaps_in_cpu_numbers,
						make_root, remove_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
