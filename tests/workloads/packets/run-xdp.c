// SPDX-License-Identifier: GPL-2.0-only
/*
 * run-xdp DEVICE drop|cpumap
 *
 * Attaches a native XDP program until it is killed. The program drops every IPv4 UDP frame, or
 * redirects it to a cpumap thread on CPU 0. It passes all other frames.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "../workload.h"

#define PROTOCOL_OFFSET (ETH_HLEN + offsetof(struct iphdr, protocol))

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static int make_cpumap(void)
{
	static union bpf_attr map = {
		.map_type = BPF_MAP_TYPE_CPUMAP, .key_size = 4, .value_size = 4, .max_entries = 1
	};
	static union bpf_attr entry;
	static __u32 cpu, queue_size = 2048;

	entry.map_fd = CHECK(bpf(BPF_MAP_CREATE, &map));
	entry.key = (unsigned long)&cpu;
	entry.value = (unsigned long)&queue_size;
	CHECK(bpf(BPF_MAP_UPDATE_ELEM, &entry));
	return (int)entry.map_fd;
}

/* The map has only CPU 0. For any other, bpf_redirect_map() returns its last argument. */
static int load_program(int cpu)
{
	const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, .imm = XDP_PASS },
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_2, BPF_REG_1, offsetof(struct xdp_md, data) },
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_3, BPF_REG_1,
		  offsetof(struct xdp_md, data_end) },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_2, .imm = PROTOCOL_OFFSET + 1 },
		{ BPF_JMP | BPF_JGT | BPF_X, BPF_REG_2, BPF_REG_3, 7 },
		{ BPF_LDX | BPF_MEM | BPF_B, BPF_REG_2, BPF_REG_2, -1 },
		{ BPF_JMP | BPF_JNE | BPF_K, BPF_REG_2, 0, 5, IPPROTO_UDP },
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, make_cpumap() },
		{},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = cpu },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, .imm = XDP_DROP },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_redirect_map },
		{ BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr program = { .prog_type = BPF_PROG_TYPE_XDP };

	program.insns = (unsigned long)code;
	program.insn_cnt = sizeof(code) / sizeof(*code);
	program.license = (unsigned long)"GPL";
	return CHECK(bpf(BPF_PROG_LOAD, &program));
}

int main(int argc, char **argv)
{
	static union bpf_attr link;

	if (argc != 3 || (strcmp(argv[2], "drop") != 0 && strcmp(argv[2], "cpumap") != 0))
		errx(2, "usage: run-xdp DEVICE drop|cpumap");
	link.link_create.prog_fd = load_program(!strcmp(argv[2], "drop"));
	link.link_create.target_ifindex = if_nametoindex(argv[1]);
	link.link_create.attach_type = BPF_XDP;
	link.link_create.flags = XDP_FLAGS_DRV_MODE;
	CHECK(bpf(BPF_LINK_CREATE, &link));
	puts("attached");
	fflush(stdout);
	pause();
}
