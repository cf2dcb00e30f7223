// SPDX-License-Identifier: GPL-2.0-only
/* Rules for NICs that look inside tunnels, or encrypt them. */
#include "offloads/rules.h"

/* A NIC that has TSO needs a further feature to split the packets of each kind of tunnel. */
void rule_tunnel_offload(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct path_device *tunnel = main_tunnel(m), *port = main_port(m);
	enum feature state;

	if (!tunnel)
		return rule_out(
			ctx, NOT_APPLICABLE,
			"The traffic does not go through a VXLAN, Geneve, GRE or IP tunnel.");
	state = device_flag(m, port, tunnel_flag(tunnel->sample->kind));
	if (state == FEATURE_UNKNOWN)
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"The NIC's features for tunnels could not be read.");
	if (state == FEATURE_ON)
		return rule_out(ctx, ALREADY_IN_USE, "It is already on.");
	add_reason(ctx, "%s of the bytes that are sent go through the tunnel %s.",
		   format_percent(path_tunnel_share(m->interval, tunnel->sample->kind)).text,
		   tunnel->sample->name);
	rule_tso(ctx);
}

void rule_ipsec(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	double ciphers = time_in(ctx, BIT(PART_CRYPTO), IPSEC_UNITS);
	double all = time_in(ctx, BIT(PART_CRYPTO), ~(BIT(PER_SEND) | BIT(PER_RECEIVE)));
	enum feature feature = setting_feature(m, "esp-hw-offload");

	if (!require_known_parts(ctx, BIT(PART_CRYPTO)))
		return;
	/* A little of WireGuard's work is done for each packet too. */
	if (!is_noticeable(ctx, ciphers) || ciphers < all / 2)
		return rule_out(
			ctx, NOT_APPLICABLE,
			"The samples show no time in IPsec's ciphers. No NIC offloads WireGuard.");
	if (feature == FEATURE_UNKNOWN)
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"The NIC's features for IPsec could not be read.");
	add_reason(
		ctx,
		"IPsec's ciphers take %s of the busy time. A NIC can run them, and the kernel still builds each packet. The samples do not show the cipher, so AES-GCM is assumed.",
		format_percent(ciphers / (m->a + m->o)).text);
	if (feature == FEATURE_ABSENT)
		add_reason(ctx, "This NIC does not support it.");
	else
		ctx->effect->requirement = REQUIRES_APPLICATION;
	set_feature_command(ctx, "esp-hw-offload", "esp-hw-offload on");
	APPEND(ctx->effect->needs, "AES-GCM");
	scale_cost(ctx, BIT(PART_CRYPTO), IPSEC_UNITS, by_scenario(ctx, 0.25, 0, 0));
}
