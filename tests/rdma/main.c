// SPDX-License-Identifier: GPL-2.0-only
/*
 * rdma-check CHECK [poll] [unwatched] [exhaustive]
 *
 * Forks several ranks, which use rxe0 and rxe1 alternately, and runs one check of laws-rdma's
 * channel or barrier in them. "unwatched" simulates a host that does not allow userfaultfd.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define LIMIT_S 600

atomic_ulong *shared_counters;
bool exhaustive;

static const struct check {
	const char *name;
	void (*run)(struct comm *comm);
	unsigned int ranks;
} checks[] = {
	{ "delivery", check_delivery, 2 },   { "counters", check_counters, 2 },
	{ "remapping", check_remapping, 2 }, { "barriers", check_barriers, 9 },
	{ "halo", check_halo, 4 },	     { "summa", check_summa, 4 },
};

static bool has_word(char **words, const char *word)
{
	while (*words && strcmp(*words, word) != 0)
		words++;
	return *words;
}

static void run_rank(const struct check *check, unsigned int rank, int (*sockets)[2], char **words)
{
	struct port_spec port = { "rxe0", .gid_index = -1 };
	struct control controls[MAX_RANKS];
	struct adapter adapter;
	struct comm comm = {
		&adapter, NULL, rank, check->ranks, controls, has_word(words, "poll")
	};
	bool watch = !has_word(words, "unwatched");

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (rank)
		control_open(controls, sockets[rank][1], "rank 0");
	for (unsigned int other = 1; other < check->ranks && !rank; other++)
		control_open(&controls[other - 1], sockets[other][0], "another rank");
	port.device[3] = rank % 2 ? '1' : '0';
	adapter_choose(&port, NULL);
	adapter_open(&adapter, &port);
	verbs_log_start(&adapter);
	comm.max_sge = adapter.caps.max_sge;
	comm.cache = regcache_open(&adapter, watch);
	EXPECT(regcache_watches(comm.cache) == watch, "this kernel lacks userfaultfd");
	check->run(&comm);
	fflush(stdout);
	_exit(0);
}

int main(int argc, char **argv)
{
	const struct check *check = checks;
	int sockets[MAX_RANKS][2] = {}, status;

	while (!has_word(argv, check->name))
		if (++check == checks + ARRAY_SIZE(checks))
			errx(2, "see the top of tests/rdma/main.c for the arguments");
	exhaustive = has_word(argv, "exhaustive");
	shared_counters = mmap(NULL, MAX_RANKS * sizeof(*shared_counters), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (unsigned int rank = 1; rank < check->ranks; rank++)
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets[rank]))
			err(1, "socketpair");
	for (unsigned int rank = 0; rank < check->ranks; rank++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child)
			run_rank(check, rank, sockets, argv);
	}
	alarm(exhaustive ? LIMIT_S : LIMIT_S / 5);
	while (wait(&status) > 0)
		if (status)
			errx(1, "a rank failed, with status %#x", status);
	return 0;
}
