// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/client.h"
#include "laws-rdma/transport/watchdog.h"

/* A command may open several clients in turn. They share one adapter and registration cache. */
static void open_adapter_once(struct client *client)
{
	static struct adapter adapter;
	static struct regcache *cache;

	if (!cache) {
		struct sockaddr_storage local = socket_local_address(client->controls->fd);
		struct port_spec port = client->request->port;

		adapter_choose(&port, &local);
		adapter_open(&adapter, &port);
		cache = regcache_open(&adapter, true);
	}
	client->comm.adapter = &adapter;
	client->comm.cache = cache;
}

static void intersect_caps(struct adapter_caps *common, const struct adapter_caps *peer)
{
	common->has_uc = common->has_uc && peer->has_uc;
	common->has_ud = common->has_ud && peer->has_ud;
	common->max_inline = min_u64(common->max_inline, peer->max_inline);
	common->max_sge = min_u64(common->max_sge, peer->max_sge) ?: 1;
	common->mtu = min_u64(common->mtu, peer->mtu);
	common->software = common->software || peer->software;
}

/* If any port needs a GRH, all use one. A peer of the first release keeps to its own fixed path. */
static void share_path(struct client *client, const uint64_t *ud_bits)
{
	struct rdma_path *path = &client->comm.adapter->spec.path;
	bool is_roce = client->comm.adapter->port.link_layer == IBV_LINK_LAYER_ETHERNET;
	unsigned int peers = client->comm.size - 1;
	static bool warned;

	for_each(bits, ud_bits, peers)
		path->global |= !!(*bits & CAP_NEEDS_GRH);
	for (unsigned int i = 0; i < peers; i++) {
		struct control *control = &client->controls[i];
		struct path_request asked = { path->traffic_class, path->service_level,
					      path->global };

		if (ud_bits[i] & CAP_TAKES_PATH) {
			control_send(control, &(struct test_spec){ TEST_SET_PATH },
				     sizeof(struct test_spec));
			control_send(control, &asked, sizeof(asked));
		} else if (!warned && (path->traffic_class || path->service_level ||
				       (path->global && !is_roce))) {
			log_error(
				format_text(
					"%s cannot follow this host's traffic class, service level or need for a GRH, so its packets may be lost; upgrade laws-rdma there",
					control->peer.text)
					.text);
			warned = true;
		}
	}
}

static void exchange_caps(struct client *client)
{
	uint64_t ud_bits[MAX_PEERS] = {};
	uint64_t hosts[MAX_RANKS] = { client->comm.adapter->caps.host };

	client->caps = client->comm.adapter->caps;
	for (unsigned int rank = 1; rank < client->comm.size; rank++) {
		struct control *control = &client->controls[rank - 1];
		struct adapter_caps peer;

		control_check_hello(control);
		control_receive(control, &peer, sizeof(peer));
		watchdog_feed();
		intersect_caps(&client->caps, &peer);
		hosts[rank] = peer.host;
		ud_bits[rank - 1] = peer.has_ud;
		for (unsigned int other = 0; other < rank; other++)
			client->result->shared_host |= peer.host && hosts[other] == peer.host;
	}
	share_path(client, ud_bits);
}

void client_open(struct client *client, const struct request *request, unsigned int peers,
		 struct bench_result *result)
{
	*client = (struct client){ request, result };
	client->comm = (struct comm){ .size = peers + 1,
				      .controls = client->controls,
				      .busy_poll = request->busy_poll };
	adapter_require_any();
	for (unsigned int i = 0; i < peers; i++) {
		const struct address *address = &request->addresses[i % request->nr_addresses];

		control_open(&client->controls[i], address_connect(address, request->timeout_ns),
			     address_text(address).text);
		control_send_hello(&client->controls[i]);
	}
	open_adapter_once(client);
	watchdog_start(client->controls, peers, request->timeout_ns);
	exchange_caps(client);
	client->comm.max_sge = client->caps.max_sge;

	snprintf(result->device, sizeof(result->device), "%s", client->comm.adapter->spec.device);
	result->software |= client->caps.software;
	result->polling = request->busy_poll;
	if (peers > result->peers)
		result->peers = peers;
}

void client_close(struct client *client)
{
	unsigned int peers = client->comm.size - 1;

	watchdog_stop();
	for_each(control, client->controls, peers)
		control_send_goodbye(control);
	for_each(control, client->controls, peers)
		control_close(control);
	if (client->request->progress && isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
}

void client_start_test(struct client *client, struct test_spec *test)
{
	test->nr_ranks = client->comm.size;
	test->busy_poll = client->comm.busy_poll;
	test->max_sge = client->comm.max_sge;
	for (test->rank = 1; test->rank < test->nr_ranks; test->rank++)
		control_send(&client->controls[test->rank - 1], test, sizeof(*test));
	test->rank = 0;
	watchdog_feed();
}

void client_progress(const struct client *client, size_t done, const char *fmt, ...)
{
	bool terminal = isatty(STDERR_FILENO);
	char step[64];

	if (!client->request->progress)
		return;
	FORMAT_ARGS(step, sizeof(step), fmt);
	fprintf(stderr, terminal ? "\r\033[K[%zu/%zu] %s" : "[%zu/%zu] %s\n", done + 1,
		client->nr_steps, step);
}
