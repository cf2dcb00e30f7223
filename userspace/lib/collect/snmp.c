// SPDX-License-Identifier: GPL-2.0-only
/* Reads the TCP/IP stack's SNMP counters, which cover only this network namespace. */
#include <stdlib.h>
#include <string.h>

#include "collect/host.h"
#include "collect/links.h"
#include "collect/sysfs.h"

#define TEXT_SIZE 16384

/*
 * Adds a counter to @sum. A line of names is followed by a line of values: "Tcp: InSegs
 * OutSegs", then "Tcp: 10 12".
 */
static bool add_table_counter(const char *text, const char *group, const char *name, uint64_t *sum)
{
	const char *names = strstr(text, group), *values = names ? strchr(names, '\n') : NULL;
	const char *end = values;

	while (values && names && names < end) {
		size_t length = strcspn(names, " \n");

		if (length == strlen(name) && !strncmp(names, name, length)) {
			*sum += strtoull(values, NULL, 10);
			return true;
		}
		names += length + 1;
		values = strchr(values + 1, ' ');
	}
	return false;
}

/* The same for lines such as "Ip6InReceives   10". A host without IPv6 has none. */
static void add_list_counter(const char *text, const char *name, uint64_t *sum)
{
	const char *at = strstr(text, name);

	if (at)
		*sum += strtoull(at + strlen(name), NULL, 10);
}

/* Each read() of these files returns at most a page, so read_text() would cut them short. */
static void read_whole(char *text, const char *root, const char *name)
{
	FILE *file = open_text("%s/proc/net/%s", root, name);

	text[file ? fread(text, 1, TEXT_SIZE - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
}

/* The line has a count for each CPU. Each wraps at 32 bits, and the sum then falls once. */
static uint64_t read_polls(const char *root)
{
	FILE *file = open_text("%s/proc/softirqs", root);
	char *line = NULL, *at = NULL;
	uint64_t sum = 0;
	size_t size;

	while (file && !at && getline(&line, &size, file) > 0)
		at = strstr(line, "NET_RX:");
	while (at && (at = strpbrk(at, "0123456789")))
		sum += strtoull(at, &at, 10);
	free(line);
	if (file)
		fclose(file);
	return sum;
}

void read_stack_counts(const char *root, struct snapshot *snapshot)
{
	struct stack_counts *c = &snapshot->stack;
	char *text = must(malloc(TEXT_SIZE));
	struct flow loopback = {};
	bool known;

	*c = (struct stack_counts){};
	read_whole(text, root, "snmp");
	known = add_table_counter(text, "Ip:", "InReceives", &c->packets_in) &&
		add_table_counter(text, "Ip:", "OutRequests", &c->packets_out) &&
		add_table_counter(text, "Tcp:", "OutSegs", &c->segments_out);
	add_table_counter(text, "Ip:", "InDelivers", &c->delivered);
	add_table_counter(text, "Ip:", "ForwDatagrams", &c->forwarded);
	add_table_counter(text, "Ip:", "FragOKs", &c->fragmented);
	add_table_counter(text, "Ip:", "FragCreates", &c->fragments_out);
	add_table_counter(text, "Ip:", "ReasmOKs", &c->reassembled);
	add_table_counter(text, "Ip:", "ReasmReqds", &c->fragments_in);
	read_whole(text, root, "netstat");
	known = known &&
		add_table_counter(text, "TcpExt:", "TCPOrigDataSent", &c->data_segments_out) &&
		add_table_counter(text, "TcpExt:", "TCPPureAcks", &c->acks_in) &&
		add_table_counter(text, "TcpExt:", "TCPHPAcks", &c->acks_in);
	add_table_counter(text, "TcpExt:", "TCPBacklogCoalesce", &c->merged_in);
	read_whole(text, root, "snmp6");
	add_list_counter(text, "Ip6InReceives", &c->packets_in);
	add_list_counter(text, "Ip6OutRequests", &c->packets_out);
	add_list_counter(text, "Ip6OutRequests", &c->ipv6_packets_out);
	add_list_counter(text, "Ip6InDelivers", &c->delivered);
	add_list_counter(text, "Ip6OutForwDatagrams", &c->forwarded);
	add_list_counter(text, "Ip6FragOKs", &c->fragmented);
	add_list_counter(text, "Ip6FragCreates", &c->fragments_out);
	add_list_counter(text, "Ip6ReasmOKs", &c->reassembled);
	add_list_counter(text, "Ip6ReasmReqds", &c->fragments_in);
	snapshot->has_stack = known && read_netdev_flow(root, "lo", &loopback);
	c->loopback_packets = loopback.tx_packets;
	c->polls = read_polls(root);
	free(text);
}

struct tcp_segments read_tcp_segments(const char *root)
{
	char *text = must(malloc(TEXT_SIZE));
	struct tcp_segments segments = {};

	read_whole(text, root, "snmp");
	if (add_table_counter(text, "Tcp:", "RetransSegs", &segments.retransmitted))
		add_table_counter(text, "Tcp:", "OutSegs", &segments.sent);
	free(text);
	return segments;
}
