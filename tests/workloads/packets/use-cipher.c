// SPDX-License-Identifier: GPL-2.0-only
/*
 * use-cipher aead|skcipher NAME [COUNT]
 *
 * Makes the kernel instantiate a cipher, which IPsec then prefers if it has the highest priority.
 * With COUNT, it also encrypts that many pages with an skcipher.
 */
#include <linux/if_alg.h>

#include "../workload.h"

int main(int argc, char **argv)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int cipher = CHECK(socket(AF_ALG, SOCK_SEQPACKET, 0)), request;
	long count = number_arg(argc, argv, 3, 0);
	static char page[4096];

	if (argc < 3)
		errx(2, "usage: use-cipher aead|skcipher NAME [COUNT]");
	snprintf((char *)address.salg_type, sizeof(address.salg_type), "%s", argv[1]);
	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", argv[2]);
	CHECK(bind(cipher, (struct sockaddr *)&address, sizeof(address)));
	if (!count)
		return 0;
	CHECK(setsockopt(cipher, SOL_ALG, ALG_SET_KEY, "0123456789abcdef", 16));
	request = CHECK(accept(cipher, NULL, NULL));
	while (count--) {
		CHECK(write(request, page, sizeof(page)));
		CHECK(read(request, page, sizeof(page)));
	}
	return 0;
}
