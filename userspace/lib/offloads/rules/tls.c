// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rule for TLS offload. A NIC encrypts only the records of kernel TLS (kTLS) sockets, only for
 * TLS 1.2, and in each direction separately. Documentation/cards.md has the sources.
 */
#include <math.h>
#include <string.h>

#include "offloads/rules/tls_library.h"
#include "util/parse.h"

/* Up to this version, net/tls/tls_device.c is known to refuse everything but TLS 1.2. */
#define LAST_CHECKED_KERNEL "7.3"

/* A smaller share of the traffic, or of the time in TLS, counts as none. */
#define MIN_SHARE 0.05

/* On their usual ports, applications do not run these over TLS. Databases and Kafka may. */
#define PLAIN_PROTOCOLS "HTTP, SSH, NVMe/TCP, iSCSI, NFS, SMB, Lustre"

#define FEATURE_TX "tls-hw-tx-offload"
#define FEATURE_RX "tls-hw-rx-offload"

/* The encryption of what is sent, or the decryption of what is received. */
struct tls_direction {
	const char *words, *feature_name;
	unsigned int unit;   /* the calls in which kTLS runs its ciphers */
	double bytes;	     /* this direction's share of the payload */
	double ktls, in_nic; /* shares of the payload, as in struct peers */

	enum feature feature;
	double of_kernel;  /* the share of its kernel ciphers' time that a NIC could take */
	double of_library; /* the same for the TLS libraries' time, which covers both directions */
	double kernel_ns, library_ns;
};

/* What one step would gain: either using today's NIC, or buying one. */
struct tls_gain {
	double kernel_ns, library_ns;
};

static double share_of(double part, double whole)
{
	return part > 0 && whole > 0 ? fmin(part / whole, 1) : 0;
}

static void assess(const struct rule_context *ctx, struct tls_direction *d)
{
	const struct peers *peers = &ctx->measured->peers;
	double ciphers = time_in(ctx, BIT(PART_CRYPTO), d->unit);
	bool gained = ctx->shape->gained_ktls && d->unit == BIT(PER_SEND);
	/* Without evidence from the sockets, kernel ciphers suggest that this direction uses kTLS. */
	double uses_ktls = isnan(d->ktls) || gained ? ciphers > 0 : share_of(d->ktls, peers->tls);
	/* Only a socket with kTLS in one direction at least reveals its version. */
	double uses_13 = share_of(peers->ktls_13, peers->tls);

	d->feature = setting_feature(ctx->measured, d->feature_name);
	/* If the feature is on, the ciphers that still run are those that the NIC has refused. */
	d->of_kernel = d->feature == FEATURE_ON && !gained ?
			       0 :
			       1 - share_of(peers->ktls_13, d->ktls - fmax(d->in_nic, 0));
	d->of_library = d->bytes * (1 - fmax(uses_ktls, uses_13));
	d->kernel_ns = d->of_kernel * ciphers;
	d->library_ns = d->of_library * time_in(ctx, BIT(PART_TLS_LIBRARY), ANY);
}

static bool nic_has(const struct tls_direction *d)
{
	return d->feature == FEATURE_ON || d->feature == FEATURE_OFF;
}

static double total(struct tls_gain gain)
{
	return gain.kernel_ns + gain.library_ns;
}

/* A stable update such as 7.3.8 is not newer than 7.3. */
static bool kernel_is_checked(const struct measurements *m)
{
	const char *release = setting_text(m, "kernel") ?: "";

	return strverscmp(release, LAST_CHECKED_KERNEL ".99999") < 0;
}

static void rule_out_without_time(const struct rule_context *ctx)
{
	const struct peers *peers = &ctx->measured->peers;

	if (peers->tls >= MIN_SHARE)
		rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"The traffic is on ports that use TLS, but the samples show no TLS library. The application may have TLS code of its own that has no symbols, or may only pass the traffic on.");
	else if (ctx->measured->breakdown.may_hide_tls &&
		 !is_one_of(peers->protocol ?: "", PLAIN_PROTOCOLS))
		rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"The application is stripped or JIT-compiled, so the samples cannot show whether it runs TLS. If it does, measure a build that has its symbols, or use a profiler for its language and 'laws stacks'.");
	else
		rule_out(ctx, NOT_APPLICABLE,
			 "The samples show no time in kernel TLS or in a TLS library.");
}

static void rule_out_without_gain(const struct rule_context *ctx, bool is_on)
{
	const struct peers *peers = &ctx->measured->peers;

	if (share_of(peers->ktls_13, peers->tls) < 0.5)
		rule_out(
			ctx, is_on ? ALREADY_IN_USE : NOT_APPLICABLE,
			is_on ? "It is already on." :
				"The TLS libraries' time is spent on handshakes, which no NIC offloads.");
	else if (kernel_is_checked(ctx->measured))
		rule_out(ctx, NOT_APPLICABLE,
			 "The traffic uses TLS 1.3, and this kernel can offload only TLS 1.2.");
	else
		rule_out(ctx, APPLICABILITY_UNKNOWN,
			 "The traffic uses TLS 1.3, which Linux up to " LAST_CHECKED_KERNEL
			 " cannot offload. This kernel is newer; ask the NIC's vendor.");
}

/* Rules out traffic whose ciphers cannot be those of TLS over TCP, and then returns false. */
static bool require_tls_traffic(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;

	if (m->bytes_from_links)
		rule_out(ctx, NOT_APPLICABLE,
			 "Most of the traffic does not go through this host's TCP sockets.");
	else if (!strcmp(m->peers.protocol ?: "", "SSH") && m->peers.tls < MIN_SHARE)
		rule_out(ctx, NOT_APPLICABLE,
			 "Most of the traffic is SSH, which does not use TLS.");
	return !ctx->effect->applicability &&
	       require_known_parts(ctx, BIT(PART_CRYPTO) | BIT(PART_TLS_LIBRARY));
}

/* Credits the directions that today's NIC supports if @has is set, and otherwise the others. */
static void offload_directions(const struct rule_context *ctx, const struct tls_direction *both,
			       bool has, double of_library)
{
	char arguments[64] = "", undo[64] = "";
	double library = 0;

	for_each(d, both, 2) {
		if (nic_has(d) != has) {
			add_reason(ctx, "%s is not counted, because this NIC %s it.", d->words,
				   has ? "cannot offload" : "can already offload");
			continue;
		}
		if (d->feature == FEATURE_OFF) {
			APPEND(arguments, "%s%s on", *arguments ? " " : "", d->feature_name);
			APPEND(undo, "%s%s off", *undo ? " " : "", d->feature_name);
		}
		/* The kernel encrypts as it copies, so with offload a plain copy takes its place. */
		scale_cost(ctx, BIT(PART_CRYPTO), d->unit,
			   1 - d->of_kernel * by_scenario(ctx, 0.5, 0.75, 1));
		library += d->of_library;
	}
	scale_tls_library(ctx, TLS_RECORDS, 1 - library * of_library);
	if (*arguments)
		set_port_command(ctx, "ethtool -K", arguments, undo);
}

static void offload_tls(const struct rule_context *ctx, const struct tls_direction *both, bool has,
			struct tls_gain gain)
{
	struct effect *effect = ctx->effect;
	/* A setting is credited only with what it does by itself. */
	bool needs_ktls = gain.library_ns > (has ? 1 : MIN_SHARE) * gain.kernel_ns;
	bool version_known = !needs_ktls && !ctx->shape->gained_ktls &&
			     !isnan(ctx->measured->peers.ktls_13);

	if (has)
		effect->requirement = needs_ktls ? REQUIRES_APPLICATION : REQUIRES_SETTING;
	APPEND(effect->needs, "%s", needs_ktls ? "kTLS; TLS 1.2" : version_known ? "" : "TLS 1.2");

	add_reason(ctx, "The NIC encrypts and decrypts the records of kernel TLS (kTLS) sockets.");
	if (needs_ktls) {
		add_reason(ctx, "The application must turn kTLS on. Handshakes stay on the CPUs.");
		explain_handshakes(ctx);
	}
	add_reason(ctx, "Linux up to " LAST_CHECKED_KERNEL " offloads only TLS 1.2 with AES-GCM.");
	if (ctx->measured->peers.ktls_13 > 0)
		add_reason(ctx, "The %s of the traffic that uses TLS 1.3 is not counted.",
			   format_percent(ctx->measured->peers.ktls_13).text);
	if (!version_known)
		add_reason(
			ctx,
			"The version in use could not be seen, so TLS 1.2 is assumed. Check it first, because TLS 1.3 would gain nothing.");
	offload_directions(ctx, both, has, needs_ktls ? by_scenario(ctx, 0.5, 0.9, 1) : 0);
}

void rule_tls(const struct rule_context *ctx)
{
	const struct peers *peers = &ctx->measured->peers;
	double sent = share_of(ctx->shape->out.bytes, ctx->shape->out.bytes + ctx->shape->in.bytes);
	struct tls_direction both[] = {
		{ "Sending", FEATURE_TX, BIT(PER_SEND), sent, peers->ktls_tx, peers->ktls_hw_tx },
		{ "Receiving", FEATURE_RX, BIT(PER_RECEIVE), 1 - sent, peers->ktls_rx,
		  peers->ktls_hw_rx },
	};
	double ns = time_in(ctx, BIT(PART_CRYPTO), BIT(PER_SEND) | BIT(PER_RECEIVE)) +
		    time_in(ctx, BIT(PART_TLS_LIBRARY), ANY);
	bool in_nic = share_of(fmax(peers->ktls_hw_tx, peers->ktls_hw_rx), peers->tls) > 0.5;
	struct tls_gain gains[2] = {}; /* indexed by whether today's NIC has the direction */
	bool has;

	if (!require_tls_traffic(ctx))
		return;
	if (!in_nic && !(peers->tls >= MIN_SHARE) &&
	    ns < MIN_SHARE * time_in(ctx, BIT(PART_CRYPTO), ANY))
		return rule_out(
			ctx, NOT_APPLICABLE,
			"The kernel's ciphers run for a tunnel, such as WireGuard or IPsec. TLS offload cannot take over tunnel encryption.");
	if (ns == 0 && !in_nic)
		return rule_out_without_time(ctx);
	for_each(d, both, ARRAY_SIZE(both)) {
		assess(ctx, d);
		gains[nic_has(d)].kernel_ns += d->kernel_ns;
		gains[nic_has(d)].library_ns += d->library_ns;
	}
	/* An effect has one requirement, so it is about the step that gains more. */
	has = total(gains[true]) > total(gains[false]);
	if (total(gains[has]) <= MIN_SHARE * ns)
		return rule_out_without_gain(ctx, in_nic || both[sent < 0.5].feature == FEATURE_ON);
	if (both[0].feature == FEATURE_UNKNOWN && both[1].feature == FEATURE_UNKNOWN)
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"The NIC's offload features could not be read.");
	offload_tls(ctx, both, has, gains[has]);
}
