// SPDX-License-Identifier: GPL-2.0-only
#include "offloads/prediction.h"

#define FEATURE_OFF_AGAIN "Turn the same features off again."
#define RESTORE_APPLICATION "Go back to the application's earlier version or configuration."
#define REMOVE_CARD "Move the traffic back to the old NIC."

const struct remedy remedy_checksum = {
	RISK_INTERRUPTS,
	"Turn checksum offload on with ethtool.",
	FEATURE_OFF_AGAIN,
	"It may have been turned off to avoid a fault in the NIC, so ask first.",
};

const struct remedy remedy_tso = {
	0,
	"Turn TSO on with ethtool, on every device that the traffic leaves through.",
	FEATURE_OFF_AGAIN,
	"It may have been turned off to avoid a fault in the NIC, so ask first.",
};

const struct remedy remedy_gro = { 0, "Turn GRO on with ethtool.", FEATURE_OFF_AGAIN };

const struct remedy remedy_hw_gro = {
	RISK_INTERRUPTS,
	"Turn rx-gro-hw on with ethtool.",
	FEATURE_OFF_AGAIN,
	"Most drivers cannot use it together with XDP.",
};

const struct remedy remedy_lro = {
	RISK_INTERRUPTS,
	"Turn LRO on with ethtool.",
	FEATURE_OFF_AGAIN,
	"The kernel drops merged packets that it would have to forward, so never use LRO on a host that routes or bridges, even for containers.",
};

const struct remedy remedy_jumbo = {
	RISK_INTERRUPTS,
	"Raise the MTU on every switch first, and then on this host and its peers.",
	"Restore the old MTU on this host and its peers.",
	"A switch or a peer with a smaller MTU drops large frames silently.",
};

const struct remedy remedy_big_tcp = {
	0,
	"Raise the GSO and GRO size limits with 'ip link set'. The IPv4 limits need iproute2 6.3, which Debian 12 lacks. Only new connections send larger packets.",
	"Restore the old limits.",
	"Larger bursts can overflow a switch's buffers and lower throughput, so test it first.",
};

const struct remedy remedy_sendfile = {
	0,
	"Turn the server's option on and reload it. For nginx, that is 'sendfile on; tcp_nopush on;'.",
	"Turn the option off and reload the server.",
	"A file that is rewritten while it is being sent may arrive with mixed contents.",
};

const struct remedy remedy_zerocopy_send = {
	RISK_INTERRUPTS,
	"Change the application to send with MSG_ZEROCOPY or io_uring's zero-copy send.",
	RESTORE_APPLICATION,
	"The application must not reuse a buffer until the kernel reports that it was sent.",
};

const struct remedy remedy_zerocopy_receive = {
	RISK_INTERRUPTS,
	"Turn the NIC's header split on, and change the application to receive with TCP_ZEROCOPY_RECEIVE.",
	RESTORE_APPLICATION,
};

const struct remedy remedy_udp_gso = {
	RISK_INTERRUPTS,
	"Have the application send with UDP_SEGMENT and receive with UDP_GRO. Many QUIC servers have an option for it, such as nginx's 'quic_gso on;'.",
	RESTORE_APPLICATION,
	"Datagrams then leave in bursts, which can cause loss on slow paths.",
};

const struct remedy remedy_udp_gso_in_nic = {
	RISK_INTERRUPTS,
	"Turn tx-udp-segmentation on with ethtool.",
	FEATURE_OFF_AGAIN,
};

const struct remedy remedy_tunnel_offload = {
	RISK_INTERRUPTS,
	"Turn the NIC's segmentation of tunnel packets on with ethtool.",
	FEATURE_OFF_AGAIN,
	"Some NICs corrupt the checksums of tunnel packets, so check that the tunnel still carries traffic.",
};

const struct remedy remedy_coalescing = {
	RISK_INTERRUPTS,
	"Set a receive delay with ethtool. If the driver refuses it, try 'adaptive-rx on'.",
	"Set the delay back to 0.",
	"Each packet may wait that long, which slows down clients that wait for every reply.",
};

const struct remedy remedy_flow_steering = {
	RISK_INTERRUPTS,
	"Set the sysctl net.core.rps_sock_flow_entries to 32768, and divide that number among the files /sys/class/net/DEVICE/queues/rx-*/rps_flow_cnt. 'ethtool -K DEVICE ntuple on' then lets the NIC steer, if it can. Keep its interrupts and the application on the node in /sys/class/net/DEVICE/device/numa_node.",
	"Note those values first, and write them back.",
	"Steering in software costs an interrupt between CPUs, so test it first.",
};

const struct remedy remedy_iommu_passthrough = {
	RISK_INTERRUPTS | RISK_REBOOT | RISK_SECURITY,
	"Add iommu.passthrough=1 to the kernel's command line, and reboot.",
	"Remove that parameter, and reboot.",
	"A faulty or hostile device can then read and write all of memory.",
};

const struct remedy remedy_notrack = {
	RISK_INTERRUPTS | RISK_SECURITY,
	"First accept the service's packets in both directions with rules that do not use 'ct state'. Then, in nftables chains of priority raw, add 'tcp dport PORT notrack' at prerouting and 'tcp sport PORT notrack' at output, or the same for UDP.",
	"Delete the notrack rules, and then the rules that accept the packets.",
	"Stateful firewall rules no longer protect that port. NAT stops working for it, which breaks Kubernetes services and the published ports of containers.",
};

const struct remedy remedy_ktls_sendfile = {
	0,
	"Load the tls module, turn kTLS and sendfile on in the server, and reload it. For nginx 1.21.4 or later with OpenSSL 3, that is 'ssl_conf_command Options KTLS; sendfile on;'. TlsTxSw in /proc/net/tls_stat then rises.",
	"Remove those options and reload the server.",
	"Some kernels' ciphers are slower than the library's, and nginx does not use sendfile for HTTP/2.",
};

const struct remedy remedy_batching = {
	RISK_INTERRUPTS,
	"Have the clients send several requests before they read the replies, as with Redis's pipelining, and the server answer them in one call.",
	RESTORE_APPLICATION,
	"A request may wait for its batch to fill.",
};

const struct remedy remedy_connection_reuse = {
	0,
	"Turn keep-alive or connection pooling on in the server, its clients and any proxy between them, and reload them. For clients that must reconnect, turn TLS session resumption on, which saves less.",
	RESTORE_APPLICATION,
	"Open connections hold memory, and a load balancer can move them less often.",
};

const struct remedy remedy_tls = {
	RISK_INTERRUPTS,
	"Turn the NIC's TLS features on with ethtool, and kTLS on in the application. Only new connections are offloaded.",
	FEATURE_OFF_AGAIN,
	"The NIC then holds the session keys.",
};

const struct remedy remedy_ipsec = {
	RISK_INTERRUPTS,
	"Turn esp-hw-offload on with ethtool, and have the IKE daemon offload its security associations: 'hw_offload = yes' in strongSwan, or 'nic-offload=crypto' in Libreswan. Then set the tunnels up again.",
	"Remove that option, and set the tunnels up again.",
	"Most NICs support only AES-GCM, and they hold the keys.",
};

const struct remedy remedy_toe = {
	RISK_SECURITY,
	"Install the vendor's driver and TCP stack.",
	REMOVE_CARD,
	"The host's firewall no longer sees the traffic.",
};

const struct remedy remedy_rdma = {
	RISK_SECURITY,
	"Move the application and its peers to an RDMA transport.",
	"Move the application and its peers back to TCP.",
	"The host's firewall does not see RDMA traffic, so keep it on a trusted network.",
};

const struct remedy remedy_dpu = {
	0,
	"Move the virtual switch and its rules to the card.",
	REMOVE_CARD,
	"The card runs an operating system of its own, which needs updates too.",
};

const struct remedy remedy_faster_link = {
	0,
	"Connect it to a switch port of the same speed.",
	REMOVE_CARD,
};

const struct remedy remedy_more_cpus = {
	0,
	"Raise the numbers of threads and of NIC queues to match the CPUs.",
	"Move the service back to the old server.",
};

struct sentence remedy_apply_text(const struct effect *effect)
{
	return format_text("%s%s",
			   effect->requirement == REQUIRES_PURCHASE ? "Fit the new hardware. " : "",
			   effect->remedy->apply);
}

struct sentence remedy_risk_text(const struct effect *effect)
{
	const char *caution = effect->remedy->caution;

	return format_text("%s%s%s%s", effect->risks & RISK_SECURITY ? "It weakens security. " : "",
			   effect->risks & RISK_REBOOT	   ? "It needs a reboot." :
			   effect->risks & RISK_INTERRUPTS ? "It may interrupt traffic." :
							     "It does not interrupt traffic.",
			   caution ? " " : "", caution ?: "");
}

struct sentence remedy_risk_aside(const struct effect *effect)
{
	return effect->risks ? format_text(" (this %s)", risk_words(effect->risks)) :
			       (struct sentence){};
}

const char *risk_words(unsigned int risks)
{
	return risks & RISK_SECURITY   ? "weakens security" :
	       risks & RISK_REBOOT     ? "needs a reboot" :
	       risks & RISK_INTERRUPTS ? "may interrupt traffic" :
					 NULL;
}
