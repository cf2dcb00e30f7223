// SPDX-License-Identifier: GPL-2.0-only
/*
 * cycle-watches CLIENTS WATCHES
 *
 * The clients start and stop WATCHES watches in total, with every combination of details and every
 * way of ending one. They run in lockstep, so that each round attaches and detaches the hooks.
 */
#include "netlink_client.h"

static pthread_barrier_t round_end;
static _Atomic long watches, seeds;
static long rounds;

static void must(int error, const char *what)
{
	if (error)
		errx(1, "%s failed with %s", what, name_of(error));
}

static void watch_once(unsigned int *seed)
{
	struct client client = must_open_client();

	must(watch(&client, rand_r(seed) & EVERY_DETAIL), "a watch");
	watches++;
	must(dump(&client), "a dump");
	switch (rand_r(seed) % 6) {
	case 0:
		must(ask(&client, LAWS_CMD_UNWATCH, 0, NULL, 0), "ending a watch");
		break;
	case 1:
		must(watch(&client, rand_r(seed) & EVERY_DETAIL), "changing a watch");
		break;
	case 2:
		must(post(&client, LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0), "an unread dump");
		break;
	case 3:
		must(ask(&client, LAWS_CMD_STANDBY, 0, NULL, 0), "going on standby");
		must(watch(&client, rand_r(seed) & EVERY_DETAIL), "a watch after standby");
		break;
	case 4:
		must(ask(&client, LAWS_CMD_EXCLUDE, 0, NULL, 0), "excluding this process");
		must(ask(&client, LAWS_CMD_STANDBY, 0, NULL, 0), "going on standby");
		break;
	default:
		break;
	}
	close(client.fd);
}

static void *run_client(void *unused)
{
	unsigned int seed = ++seeds;

	for (long i = 0; i < rounds; i++) {
		watch_once(&seed);
		pthread_barrier_wait(&round_end);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long clients = number_arg(argc, argv, 1, 0);
	pthread_t threads[LAWS_MAX_WATCHES];

	if (clients < 1 || clients > LAWS_MAX_WATCHES)
		errx(2, "see the top of cycle-watches.c for the arguments");
	rounds = (number_arg(argc, argv, 2, 1) + clients - 1) / clients;
	pthread_barrier_init(&round_end, NULL, clients);
	for (long i = 0; i < clients; i++)
		if (pthread_create(&threads[i], NULL, run_client, NULL))
			errx(1, "cannot start a thread");
	for (long i = 0; i < clients; i++)
		pthread_join(threads[i], NULL);
	printf("watches=%ld\nrounds=%ld\n", (long)watches, rounds);
	return 0;
}
