// SPDX-License-Identifier: GPL-2.0-only
/*
 * sockmap-relay egress|ingress|pass [parser]
 *
 * Sends bytes over loopback to a socket in a sockmap. Its verdict program sends them out of a second
 * connection, queues them to that connection's input, or passes them. With "parser" a stream parser
 * runs first. Prints the bytes that all four sockets sent and received.
 */
#include <linux/bpf.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "../workload.h"

#define ROUNDS 50
#define SIZE 20001L

static int bpf(int command, const union bpf_attr *attr)
{
	return (int)CHECK(syscall(SYS_bpf, command, attr, sizeof(*attr)));
}

static void attach(int map, int type, const struct bpf_insn *code, size_t size)
{
	union bpf_attr attr;
	int program;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_SK_SKB;
	attr.insns = (unsigned long)code;
	attr.insn_cnt = size / sizeof(*code);
	attr.license = (unsigned long)"GPL";
	program = bpf(BPF_PROG_LOAD, &attr);
	memset(&attr, 0, sizeof(attr));
	attr.target_fd = map;
	attr.attach_bpf_fd = program;
	attr.attach_type = type;
	bpf(BPF_PROG_ATTACH, &attr);
}

/* Each socket gets a map of its own, so that only one of them runs the programs. */
static int create_map(void)
{
	static const union bpf_attr attr = { .map_type = BPF_MAP_TYPE_SOCKMAP,
					     .key_size = sizeof(int),
					     .value_size = sizeof(int),
					     .max_entries = 1 };

	return bpf(BPF_MAP_CREATE, &attr);
}

static void insert(int map, int fd)
{
	union bpf_attr attr;
	int key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&fd;
	bpf(BPF_MAP_UPDATE_ELEM, &attr);
}

int main(int argc, char **argv)
{
	const char mode = *(argc > 1 ? argv[1] : "egress");
	struct listener listener = listen_on_loopback(AF_INET, 0);
	int source = create_map(), target = create_map(), front[2], back[2];
	const struct bpf_insn leave = { BPF_JMP | BPF_EXIT };
	const struct bpf_insn pass[] = { { BPF_ALU64 | BPF_MOV, BPF_REG_0, .imm = SK_PASS },
					 leave };
	const struct bpf_insn whole_buffer[] = {
		{ BPF_LDX | BPF_MEM, BPF_REG_0, BPF_REG_1, offsetof(struct __sk_buff, len) }, leave
	};
	const struct bpf_insn redirect[] = {
		{ BPF_LD | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, .imm = target },
		{},
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, .imm = 0 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_4, .imm = mode == 'i' ? BPF_F_INGRESS : 0 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_sk_redirect_map },
		leave,
	};
	static char buffer[SIZE];

	alarm(60);
	if (argc > 2)
		attach(source, BPF_SK_SKB_STREAM_PARSER, whole_buffer, sizeof(whole_buffer));
	attach(source, BPF_SK_SKB_STREAM_VERDICT, mode == 'p' ? pass : redirect,
	       mode == 'p' ? sizeof(pass) : sizeof(redirect));
	connect_pair(&listener, front);
	connect_pair(&listener, back);
	insert(source, front[1]);
	insert(target, back[0]);
	for (int i = 0; i < ROUNDS; i++) {
		CHECK(write(front[0], buffer, SIZE));
		for (long left = SIZE; left;)
			left -= CHECK(
				read(mode == 'p' ? front[1] : back[mode == 'e'], buffer, left));
	}
	/* Closing waits for the kernel's worker to return from its last send. */
	close(back[0]);
	printf("tx=%1$ld\nrx=%1$ld\n", ROUNDS * SIZE * (mode == 'e' ? 2 : 1));
	return 0;
}
