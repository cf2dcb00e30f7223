/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_RULES_H
#define LAWS_OFFLOADS_RULES_H

/* The catalogue's rules, and what they are written with. */
#include "offloads/catalogue.h"
#include "util/format.h"

#define BIT(nr) (1U << (nr))
#define ANY (~0U)

/* Sets of parts. Those that are done for each byte do not shrink with the number of packets. */
#define OF_O (BIT(FIRST_PART_OF_A) - 1 - BIT(PART_UNCLASSIFIED) - BIT(PART_RDMA))
#define BY_BYTE (BIT(PART_COPY) | BIT(PART_PAGES) | BIT(PART_CHECKSUM) | BIT(PART_CRYPTO))
#define BY_PACKET (OF_O & ~BY_BYTE)

/* Sets of units. */
#define SENDING (BIT(PER_SEND) | BIT(PER_PACKET_OUT) | BIT(PER_FRAME_OUT) | BIT(PER_ACK))
#define RECEIVING (BIT(PER_RECEIVE) | BIT(PER_PACKET_IN) | BIT(PER_FRAME_IN) | BIT(PER_BUFFER_IN))

static inline double by_scenario(const struct rule_context *s, double low, double likely,
				 double high)
{
	return s->scenario == SCENARIO_LOW ? low : s->scenario == SCENARIO_HIGH ? high : likely;
}

/* Nanoseconds for each byte. */
double time_in(const struct rule_context *s, unsigned int parts, unsigned int units);

/* Multiplies what is left of that work by @share, unless that is unknown. */
void scale_cost(const struct rule_context *s, unsigned int parts, unsigned int units, double share);

/* Adds work that is given in nanoseconds a second, over the whole host's traffic. */
void add_work(const struct rule_context *s, double ns);

void add_reason(const struct rule_context *s, const char *fmt, ...) PRINTF_LIKE(2, 3);
void rule_out(const struct rule_context *s, enum applicability applicability, const char *reason);

/* "BEFORE the link's name AFTER" */
void set_command(const struct rule_context *s, const char *before, const char *after);

/* Rules it out if the link's feature is on or unknown, and else sets its price and command. */
bool offer_feature(const struct rule_context *s, const char *feature, const char *arguments);

/* Makes that many fewer packets a second of the same bytes sent, as far as they can grow. */
void send_fewer_packets(const struct rule_context *s, double fewer, double messages);

void rule_checksum(const struct rule_context *s);
void rule_tso(const struct rule_context *s);
void rule_gro(const struct rule_context *s);
void rule_hw_gro(const struct rule_context *s);
void rule_jumbo(const struct rule_context *s);
void rule_big_tcp(const struct rule_context *s);

void rule_sendfile(const struct rule_context *s);
void rule_zerocopy_send(const struct rule_context *s);
void rule_zerocopy_receive(const struct rule_context *s);
void rule_tls(const struct rule_context *s);

void rule_toe(const struct rule_context *s);
void rule_rdma(const struct rule_context *s);
void rule_dpu(const struct rule_context *s);
void rule_faster_link(const struct rule_context *s);
void rule_more_cpus(const struct rule_context *s);

#endif /* LAWS_OFFLOADS_RULES_H */
