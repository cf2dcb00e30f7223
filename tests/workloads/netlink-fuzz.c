// SPDX-License-Identifier: GPL-2.0-only
/*
 * netlink-fuzz SEED REQUESTS
 *
 * Sends the module's family random requests, most of them malformed, and fails unless each is
 * answered and the answer is one that the protocol allows. It prints how many got each answer.
 */
#include "netlink_client.h"

static const int answers[] = { 0, EINVAL, ERANGE, EOPNOTSUPP };
static unsigned int seed;

static int below(int limit)
{
	return rand_r(&seed) % limit;
}

/* Most fields are valid, so that parsing reaches the one that is not. */
static int add_attribute(char *at)
{
	int size = below(4) ? 4 : below(24);
	struct nlattr header = { NLA_HDRLEN + size, below(3) ? LAWS_A_DETAIL : below(32) };
	uint32_t value = below(2) ? rand_r(&seed) & EVERY_DETAIL : 1U << below(32);

	if (!below(8))
		header.nla_len = below(2) ? below(12) : below(65536);
	if (!below(8))
		header.nla_type |= below(4) << 14;
	memcpy(at, &header, NLA_HDRLEN);
	memcpy(at + NLA_HDRLEN, &value, sizeof(value));
	return NLA_ALIGN(NLA_HDRLEN + size);
}

static int ask_at_random(struct client *client)
{
	int command = below(8) ? below(8) : below(256);
	int flags = below(4) ? below(2) * NLM_F_DUMP : below(65536);
	char payload[MAX_PAYLOAD];
	int size = 0;

	for (size_t i = 0; i < sizeof(payload); i++)
		payload[i] = (char)below(256);
	for (int count = below(4); count; count--)
		size += add_attribute(payload + size);
	if (!below(8))
		size = below(MAX_PAYLOAD + GENL_HDRLEN) - (int)GENL_HDRLEN;
	return ask(client, command, flags, payload, size);
}

int main(int argc, char **argv)
{
	long requests = number_arg(argc, argv, 2, 1), counts[sizeof(answers) / sizeof(int)] = {};
	struct client holder = must_open_client();
	const size_t kinds = sizeof(answers) / sizeof(int);
	long long slowest = 0;

	/* With the hooks attached throughout, a request that happens to be good is quick too. */
	if (watch(&holder, EVERY_DETAIL))
		errx(1, "cannot watch");
	seed = number_arg(argc, argv, 1, 1);
	for (long i = 0; i < requests; i++) {
		struct client client = { CHECK(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC)),
					 holder.family };
		long long begun = now_ns();
		size_t kind = 0;
		int error;

		CHECK(setsockopt(client.fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 30 },
				 sizeof(struct timeval)));
		error = ask_at_random(&client);
		if (error && now_ns() - begun > slowest)
			slowest = now_ns() - begun;
		while (kind < kinds && answers[kind] != error)
			kind++;
		if (kind == kinds)
			errx(1, "request %ld got %s", i, name_of(error));
		counts[kind]++;
		close(client.fd);
	}
	printf("accepted=%ld\ninvalid=%ld\nunsupported=%ld\nslowest_refusal_ns=%lld\n", counts[0],
	       counts[1] + counts[2], counts[3], slowest);
	return 0;
}
