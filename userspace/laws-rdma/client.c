// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <unistd.h>

#include "laws-rdma/client.h"
#include "laws-rdma/transport/fatal.h"
#include "laws-rdma/transport/regcache.h"
#include "laws-rdma/transport/watchdog.h"

static void open_adapter_once(struct client *client)
{
	static struct adapter adapter;
	static struct regcache *cache;

	if (!cache) {
		struct sockaddr_storage local = local_end(client->controls->fd);
		struct port_choice port = client->request->port;

		adapter_choose(&port, &local);
		adapter_open(&adapter, &port);
		cache = regcache_open(&adapter, true);
	}
	client->team.adapter = &adapter;
	client->team.cache = cache;
}

static void keep_common(struct abilities *common, const struct abilities *peer)
{
	common->has_uc = common->has_uc && peer->has_uc;
	common->has_ud = common->has_ud && peer->has_ud;
	common->max_inline = lesser(common->max_inline, peer->max_inline);
	common->max_sge = lesser(common->max_sge, peer->max_sge) ?: 1;
	common->mtu = lesser(common->mtu, peer->mtu);
	common->software = common->software || peer->software;
}

static void meet_peers(struct client *client, struct bench_result *survey)
{
	uint64_t hosts[MAX_RANKS] = { client->team.adapter->can.host };

	client->can = client->team.adapter->can;
	for (unsigned int rank = 1; rank < client->team.size; rank++) {
		struct control *control = &client->controls[rank - 1];
		struct abilities peer;

		control_check_greeting(control);
		control_receive(control, &peer, sizeof(peer));
		watchdog_feed();
		keep_common(&client->can, &peer);
		hosts[rank] = peer.host;
		for (unsigned int other = 0; other < rank; other++)
			survey->shared_host |= peer.host && hosts[other] == peer.host;
	}
}

void client_open(struct client *client, const struct request *request, unsigned int peers,
		 struct bench_result *survey)
{
	*client = (struct client){
		.request = request,
		.team = { .size = peers + 1, .controls = client->controls, .spin = request->spin },
	};
	adapter_require_any();
	for (unsigned int i = 0; i < peers; i++) {
		const struct address *address = &request->addresses[i % request->nr_addresses];

		control_open(&client->controls[i], connect_to(address, request->timeout_ns),
			     address_text(address).text);
		control_greet(&client->controls[i]);
	}
	open_adapter_once(client);
	watchdog_start(client->controls, peers, request->timeout_ns);
	meet_peers(client, survey);
	client->team.max_sge = client->can.max_sge;

	snprintf(survey->device, sizeof(survey->device), "%s", client->team.adapter->name.device);
	survey->software |= client->can.software;
	survey->polling = request->spin;
	if (peers > survey->peers)
		survey->peers = peers;
}

void client_close(struct client *client)
{
	unsigned int peers = client->team.size - 1;

	watchdog_stop();
	for (unsigned int i = 0; i < peers; i++)
		control_send_goodbye(&client->controls[i]);
	for (unsigned int i = 0; i < peers; i++)
		control_close(&client->controls[i]);
	if (client->request->progress && isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
}

void client_start(struct client *client, struct job *job)
{
	job->size = client->team.size;
	job->spin = client->team.spin;
	job->max_sge = client->team.max_sge;
	for (job->rank = 1; job->rank < job->size; job->rank++)
		control_send(&client->controls[job->rank - 1], job, sizeof(*job));
	job->rank = 0;
	watchdog_feed();
}

void show_progress(const struct client *client, size_t done, size_t total, const char *fmt, ...)
{
	bool terminal = isatty(STDERR_FILENO);
	char step[64];
	va_list args;

	if (!client->request->progress)
		return;
	va_start(args, fmt);
	vsnprintf(step, sizeof(step), fmt, args);
	va_end(args);
	fprintf(stderr, terminal ? "\r\033[K[%zu/%zu] %s" : "[%zu/%zu] %s\n", done + 1, total,
		step);
}
