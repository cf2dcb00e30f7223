// SPDX-License-Identifier: GPL-2.0-only
/* Tests which devices are links, on made-up trees of the hardware that no guest can emulate. */
#include "netdevs.h"

#include "collect/links.h"
#include "collect/topology/link_reader.h"
#include "util/format.h"

#define PCI "sys/bus/pci/devices"

static struct link_reader reader;

static int tear_down(void **state)
{
	link_reader_free(&reader);
	return remove_root(state);
}

static void point(const char *path, const char *target)
{
	assert_int_equal(symlink(target, path), 0);
}

static void count(const char *name, unsigned int tx, unsigned int rx)
{
	set(name, "statistics/tx_bytes", format_text("%u", tx).text);
	set(name, "statistics/rx_bytes", format_text("%u", rx).text);
}

/* A port of the PCI function at @address. Only a VF has a @pf. */
static void add_function(const char *name, const char *address, const char *pf, const char *master)
{
	add_device(name, "uevent", "25000", master);
	put(path_to(PCI, address, format_text("net/%s/ifindex", name).text), "");
	point(path_to("sys/class/net", name, "device"),
	      format_text("%s/" PCI "/%s", root, address).text);
	if (pf)
		point(path_to(PCI, address, "physfn"), format_text("../%s", pf).text);
	count(name, 0, 0);
}

static void add_switch_port(const char *name, const char *address, const char *port_name)
{
	add_function(name, address, NULL, NULL);
	set(name, "phys_port_name", port_name);
	set(name, "phys_switch_id", "a1b2");
}

/* Takes a reading, and returns the names of its links. */
static const char *links(void)
{
	static char names[256];

	snapshot_free(&snapshot);
	link_reader_read(&reader, root, NULL, &snapshot);
	*names = '\0';
	for_each(link, snapshot.links, snapshot.nr_links)
		if (!link->spare)
			append_item(names, sizeof(names), link->name);
	return names;
}

static const struct link_sample *device(const char *name)
{
	assert_non_null(find_link(&snapshot, name));
	return find_link(&snapshot, name);
}

static void vfs_are_counted_on_the_wire_of_their_pf(void **state)
{
	add_function("eth0", "01:00.0", NULL, NULL);
	add_function("eth1", "01:00.1", NULL, NULL);
	add_function("a0", "01:10.0", "01:00.0", NULL);
	add_function("z0", "01:10.2", "01:00.0", NULL);
	add_function("z1", "01:10.1", "01:00.1", NULL);
	assert_string_equal(links(), "eth0, eth1");
	count("eth0", 1, 0);
	count("a0", 20, 0);
	count("z0", 300, 0);
	count("z1", 0, 4000);
	links();
	assert_int_equal(device("eth0")->flow.tx_bytes, 321);
	assert_int_equal(device("eth0")->flow.rx_bytes, 0);
	assert_int_equal(device("eth1")->flow.rx_bytes, 4000);
}

static void a_vf_that_comes_goes_or_is_reset_does_not_move_the_wires_counters(void **state)
{
	add_function("eth0", "01:00.0", NULL, NULL);
	add_function("vf0", "01:10.0", "01:00.0", NULL);
	links();
	count("vf0", 500, 0);
	add_function("vf1", "01:10.1", "01:00.0", NULL);
	count("vf1", 1000000, 0);
	links();
	assert_int_equal(device("eth0")->flow.tx_bytes, 500);

	nftw(path_to("sys/class/net", ".", "vf0"), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	count("vf1", 0, 0);
	links();
	count("vf1", 7, 0);
	links();
	assert_int_equal(device("eth0")->flow.tx_bytes, 507);
}

static void functions_that_name_one_pf_or_one_port_share_a_wire(void **state)
{
	add_function("vf0", "01:10.0", "01:00.0", NULL);
	add_function("vf1", "01:10.1", "01:00.0", NULL);
	add_function("part0", "02:00.0", NULL, NULL);
	add_function("part1", "02:00.1", NULL, NULL);
	add_function("part2", "02:00.2", NULL, NULL);
	set("part0", "phys_port_id", "aa");
	set("part1", "phys_port_id", "bb");
	set("part2", "phys_port_id", "aa");
	add_function("sf0", "02:00.1/mlx5_core.sf.2", NULL, NULL);
	put(path_to(PCI, "02:00.1/mlx5_core.sf.2", "sfnum"), "88");
	assert_string_equal(links(), "part0, part1, vf0");
	assert_int_equal(device("sf0")->parent, device("part1")->id);
}

static void a_bond_counts_the_vfs_of_its_ports(void **state)
{
	add_device("bond0", "bonding", "50000", NULL);
	add_function("eth0", "01:00.0", NULL, "bond0");
	add_function("eth1", "01:00.1", NULL, "bond0");
	add_function("vf0", "01:10.0", "01:00.1", NULL);
	count("bond0", 0, 0);
	assert_string_equal(links(), "bond0");
	count("vf0", 900, 0);
	links();
	assert_int_equal(device("bond0")->flow.tx_bytes, 900);
	assert_int_equal(device("eth1")->flow.tx_bytes, 900);
}

static void add_switch(const char *driver)
{
	add_switch_port("up0", "01:00.0", "p0");
	add_switch_port("up1", "01:00.1", "p1");
	add_switch_port("rep0", "01:00.0", "pf0vf0");
	add_switch_port("rep1", "01:00.0", "c1pf0sf7");
	add_function("vf0", "01:10.0", "01:00.0", NULL);
	point(path_to(PCI, "01:00.0", "driver"), format_text("../../drivers/%s", driver).text);
	assert_string_equal(links(), "up0, up1");
	count("vf0", 5000, 0);
	count("rep0", 0, 5000);
}

static void an_mlx5_uplink_already_counts_its_vfs_and_rdma(void **state)
{
	put(path_to("sys/class/infiniband", "mlx5_2", "ports/1/gid_attrs/ndevs/0"), "vf0");
	put(path_to("sys/class/infiniband", "mlx5_2", "ports/1/counters/port_xmit_data"), "100");
	put(path_to("sys/class/infiniband", "mlx5_2", "ports/1/counters/port_rcv_data"), "0");
	add_switch("mlx5_core");
	/* Some of what the VF sent went to another VF. */
	count("up0", 3400, 0);
	links();
	assert_int_equal(device("up0")->flow.tx_bytes, 3400);
}

static void another_uplink_is_given_what_it_did_not_count(void **state)
{
	add_switch("ice");
	count("up0", 200, 70);
	links();
	assert_int_equal(device("up0")->flow.tx_bytes, 5000);
	assert_int_equal(device("up0")->flow.rx_bytes, 70);
}

static void a_vf_is_recognized_by_its_representors_counters(void **state)
{
	add_switch_port("up0", "01:00.0", "p0");
	add_switch_port("rep0", "01:00.0", "pf0vf0");
	add_function("eth0", "02:00.0", NULL, NULL);
	count("eth0", 90000, 800);
	count("rep0", 800, 90100);
	/* The uplink has not carried this traffic, so software switched it to another NIC. */
	assert_string_equal(links(), "eth0, up0");
	link_reader_free(&reader);
	count("up0", 90200, 800);
	assert_string_equal(links(), "up0");
}

static void add_bond(const char *mode, const char *speed)
{
	add_device("bond0", "bonding/mode", speed, NULL);
	set("bond0", "bonding/mode", mode);
	add_device("eth0", "device", "10000", "bond0");
	add_device("eth1", "device", "30000", "bond0");
	add_device("eth2", "device", "-1", "bond0");
}

static void ports_share_a_hashed_bond_by_their_speeds(void **state)
{
	add_bond("802.3ad 4", "40000");
	assert_string_equal(links(), "bond0");
	assert_near(device("eth0")->bond_share, 0.25);
	assert_near(device("eth1")->bond_share, 0.75);
	assert_near(device("eth2")->bond_share, 0);
	set("bond0", "speed", "-1");
	links();
	assert_near(device("eth0")->bond_share, 1 / 3.0);
}

static void the_active_port_is_the_whole_of_a_backup_bond(void **state)
{
	add_bond("active-backup 1", "10000");
	links();
	assert_near(device("eth0")->bond_share + device("eth1")->bond_share, 0);
}

static void vfs_can_fill_both_wires_of_a_backup_bond(void **state)
{
	add_device("bond0", "bonding/mode", "25000", NULL);
	set("bond0", "bonding/mode", "active-backup 1");
	add_function("eth0", "01:00.0", NULL, "bond0");
	add_function("eth1", "01:00.1", NULL, "bond0");
	add_function("vf0", "01:10.0", "01:00.1", NULL);
	links();
	assert_near(device("eth0")->bond_share, 1);
	assert_near(device("eth1")->bond_share, 1);
}

static void a_bond_of_vlans_is_not_a_second_link(void **state)
{
	add_device("eth0", "device", "25000", NULL);
	add_device("eth0.7", "upper_bond0", "25000", "bond0");
	add_device("bond0", "bonding", "25000", NULL);
	set("eth0", "upper_eth0.7", "");
	assert_string_equal(links(), "eth0");
	assert_int_equal(device("bond0")->kind, NETDEV_UPPER);
}

/* The pod's device has the name of another one on the host. */
static void roce_in_a_pod_is_counted_on_its_own_wire(void **state)
{
	struct netdev vf = { { "pod/eth1", .spare = true },
			     &(struct foreign_port){ .name = "eth1" },
			     .function = "01:10.0" };

	add_function("eth0", "01:00.0", NULL, NULL);
	add_function("eth1", "02:00.0", NULL, NULL);
	links();
	vf.sample.parent = device("eth0")->id;
	*PUSH(snapshot.links, snapshot.nr_links) = vf.sample;
	put(path_to("sys/class/infiniband", "mlx5_2", "ports/1/gid_attrs/ndevs/0"), "eth1");
	put(path_to("sys/class/infiniband", "mlx5_2", "ports/1/counters/port_xmit_data"), "100");
	put(path_to("sys/class/infiniband", "mlx5_2", "ports/1/counters/port_rcv_data"), "0");
	point(path_to("sys/class/infiniband", "mlx5_2", "device"), "../../../01:10.0");
	read_rdma_ports(root, &(struct netdevs){ &vf, 1 }, &snapshot);
	assert_int_equal(device("eth0")->flow.tx_bytes, 400);
	assert_int_equal(device("eth1")->flow.tx_bytes, 0);
}

static void a_broadcast_bond_counts_each_packet_once(void **state)
{
	add_bond("broadcast 3", "10000");
	count("bond0", 4000, 2000);
	links();
	assert_int_equal(device("bond0")->flow.tx_bytes, 2000);
}

static void stacked_devices_and_tunnels_are_kept_but_are_not_links(void **state)
{
	add_device("team0", "upper_team0.7", "50000", NULL);
	add_device("team0.7", "uevent", "50000", NULL);
	add_device("eth0", "device", "25000", "team0");
	add_device("eth1", "device", "25000", "team0");
	add_device("ovl", "uevent", NULL, NULL);
	add_device("tunl0", "uevent", NULL, NULL);
	add_device("veth0", "uevent", "10000", NULL);
	set("eth0", "upper_team0", "");
	set("eth1", "upper_team0", "");
	set("ovl", "uevent", "DEVTYPE=geneve\nINTERFACE=ovl");
	set("tunl0", "type", "768");
	assert_string_equal(links(), "eth0, eth1");
	assert_int_equal(device("eth1")->master, device("team0")->id);
	assert_int_equal(device("team0.7")->lower, device("team0")->id);
	assert_int_equal(device("ovl")->kind, NETDEV_UDP_TUNNEL);
	assert_int_equal(device("tunl0")->kind, NETDEV_IPV4_TUNNEL);
	assert_null(find_link(&snapshot, "veth0"));
}

static void a_port_that_sysfs_hides_is_noticed(void **state)
{
	add_function("eth0", "01:00.0", NULL, NULL);
	put(path_to(PCI, "00:1f.0", "class"), "0x060100");
	links();
	assert_int_equal(snapshot.hidden_ports, 0);
	link_reader_free(&reader);
	path_to(PCI, "01:10.0", "net/");
	links();
	assert_int_equal(snapshot.hidden_ports, 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(vfs_are_counted_on_the_wire_of_their_pf),
		TEST(a_vf_that_comes_goes_or_is_reset_does_not_move_the_wires_counters),
		TEST(functions_that_name_one_pf_or_one_port_share_a_wire),
		TEST(a_bond_counts_the_vfs_of_its_ports),
		TEST(an_mlx5_uplink_already_counts_its_vfs_and_rdma),
		TEST(another_uplink_is_given_what_it_did_not_count),
		TEST(a_vf_is_recognized_by_its_representors_counters),
		TEST(ports_share_a_hashed_bond_by_their_speeds),
		TEST(the_active_port_is_the_whole_of_a_backup_bond),
		TEST(vfs_can_fill_both_wires_of_a_backup_bond),
		TEST(a_bond_of_vlans_is_not_a_second_link),
		TEST(roce_in_a_pod_is_counted_on_its_own_wire),
		TEST(a_broadcast_bond_counts_each_packet_once),
		TEST(stacked_devices_and_tunnels_are_kept_but_are_not_links),
		TEST(a_port_that_sysfs_hides_is_noticed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
