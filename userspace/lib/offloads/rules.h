/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_RULES_H
#define LAWS_OFFLOADS_RULES_H

/*
 * The functions from which the catalogue's rules are written. A rule says what share of each kind
 * of work its change would leave, and what work it would add. Rules use counts that were measured.
 * They contain no times of their own: those come from the breakdown and the calibration.
 */
#include "analysis/links/features.h"
#include "analysis/shape.h"
#include "offloads/prediction.h"
#include "util/format.h"

#define BIT(nr) (1U << (nr))
#define ANY (~0U)

/* Sets of parts. Work that is done per byte does not shrink with the number of packets. */
#define OF_O (BIT(FIRST_PART_OF_A) - 1 - BIT(PART_UNCLASSIFIED) - BIT(PART_RDMA))
#define BY_BYTE (BIT(PART_COPY) | BIT(PART_PAGES) | BIT(PART_CHECKSUM) | BIT(PART_CRYPTO))
#define BY_PACKET (OF_O & ~BY_BYTE)

/* Sets of units. */
#define SENDING (BIT(PER_SEND) | BIT(PER_PACKET_OUT) | BIT(PER_FRAME_OUT) | BIT(PER_ACK))
#define RECEIVING (BIT(PER_RECEIVE) | BIT(PER_PACKET_IN) | BIT(PER_FRAME_IN) | BIT(PER_BUFFER_IN))

/* IPsec runs its ciphers on packets, while kTLS runs them in calls, and WireGuard in its driver. */
#define IPSEC_UNITS (BIT(PER_PACKET_OUT) | BIT(PER_PACKET_IN) | BIT(PER_FRAME_IN))

/* A rule runs once for each scenario, which gives the range of its estimate. */
enum scenario {
	SCENARIO_LOW,
	SCENARIO_LIKELY,
	SCENARIO_HIGH,
	NR_SCENARIOS
};

/* What a rule reads, and the effect that it fills in. */
struct rule_context {
	const struct measurements *measured;
	const struct predictions *predicted; /* those that do not come from rules */
	const struct shape *shape;
	const struct calibration *calibration;
	enum scenario scenario;
	struct effect *effect;
};

static inline double by_scenario(const struct rule_context *ctx, double low, double likely,
				 double high)
{
	return ctx->scenario == SCENARIO_LOW ? low : ctx->scenario == SCENARIO_HIGH ? high : likely;
}

/* The nanoseconds per byte that these parts take in these units. */
double time_in(const struct rule_context *ctx, unsigned int parts, unsigned int units);

/* Multiplies the cost of that work by @share. An unknown share changes nothing. */
void scale_cost(const struct rule_context *ctx, unsigned int parts, unsigned int units,
		double share);

/* The same for UDP's work, in a rule that has UDP_APART. */
void scale_udp_cost(const struct rule_context *ctx, unsigned int parts, unsigned int units,
		    double share);

/* Like time_in(), for UDP's work alone. */
double udp_time_in(const struct rule_context *ctx, unsigned int parts, unsigned int units);

/* Multiplies the cost of a subpart by @share, wherever it is. A rule may do this for only one. */
void scale_subpart(const struct rule_context *ctx, enum work_subpart subpart, double share);

/* The application time, in nanoseconds per byte, that is in no part. */
double own_work(const struct rule_context *ctx);

/*
 * The samples cannot tell how much of the application's own code runs for each call or connection.
 * It is taken to cost as much as the kernel's code for that call or connection, of which @kernel_ns
 * would go. Some of it must be for the requests, so it is never all of the application's own work.
 */
void save_own_work(const struct rule_context *ctx, double kernel_ns);

/* Whether @ns per byte is enough of the busy time to be sure that the host has that cost. */
bool is_noticeable(const struct rule_context *ctx, double ns);

/* If socket calls were not counted, this rules the change out and returns false. */
bool require_calls(const struct rule_context *ctx);

/* Whether everything but UDP takes too little of the network overhead to be worth predicting. */
bool is_all_udp(const struct measurements *m);

/* Adds work, which is given in nanoseconds per second for the whole host's traffic. */
void add_work(const struct rule_context *ctx, double ns);

/* Adds a sentence to the explanation that --offload shows. */
void add_reason(const struct rule_context *ctx, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* Says that the change cannot be predicted or would not help, and why. */
void rule_out(const struct rule_context *ctx, enum applicability applicability, const char *reason);

/*
 * These add "@before DEVICE @after" to the command, and "@before DEVICE @undo" to the one that undoes
 * it. Names are quoted for a shell, and a device in another namespace is changed there.
 */
void add_command(const struct rule_context *ctx, const struct path_device *device,
		 const char *before, const char *after, const char *undo);
void set_port_command(const struct rule_context *ctx, const char *before, const char *after,
		      const char *undo);

/* Sets the command to "ethtool -K DEVICE @arguments" for each device on which @feature is off. */
void set_feature_command(const struct rule_context *ctx, const char *feature,
			 const char *arguments);

/* Sets the command that raises the MTU of every device on the path. */
void set_mtu_command(const struct rule_context *ctx, double mtu);

/*
 * For a change that is an ethtool feature. If the feature is on or unknown, this rules the change
 * out and returns false. Otherwise it sets the requirement and the command.
 */
bool require_feature(const struct rule_context *ctx, const char *feature, const char *arguments);

/* If the scope's time in any of @parts is unknown, this rules the change out and returns false. */
bool require_known_parts(const struct rule_context *ctx, unsigned int parts);

/* Sends the same bytes in @fewer packets per second, as far as the size of @messages allows. */
void send_fewer_packets(const struct rule_context *ctx, double fewer, double messages);

#define OFFLOAD(name, title, flags) void rule_##name(const struct rule_context *ctx);
#include "offloads/catalogue.def"
#undef OFFLOAD

#endif /* LAWS_OFFLOADS_RULES_H */
