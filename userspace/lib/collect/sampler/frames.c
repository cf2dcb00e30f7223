// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules that classify kernel functions. Names are matched without their leading
 * underscores.
 *
 * The state, the part and the unit are decided separately. For a function, the first
 * matching rule that sets one wins; for a stack, the innermost function that sets it wins.
 * A function that is not listed, such as memcpy() or a lock, is charged to its caller.
 *
 * No driver is named here. Driver time is whatever the network stack calls to transmit and
 * to poll.
 */
#include "collect/sampler/classify.h"

/* clang-format off */
#define ROLE(name)	{ .role = FRAME_##name }
#define STATE(name)	{ .work.state = LAWS_STATE_##name }
#define PART(name)	{ .work.part = PART_##name }
#define APP(name)	{ .work.part = PART_##name, .is_app = true }
#define LEAF(name)	{ .work.part = PART_##name, .is_app = true, .leaf = true }
#define PER(name)	{ .work.unit = PER_##name }

const struct frame_rule frame_rules[] = {
	/* Entry points: the frames beyond one of these belong to other work. */
	{ ROLE(SOFTIRQ),	"handle_softirqs do_softirq softirqentry_text_start" },
	{ ROLE(DEVICE),		"common_interrupt asm_common_interrupt gic_handle_irq" },
	{ ROLE(IRQ_ENTRY),	"asm_sysvec_* sysvec_* el[01]*_irq el[01]_interrupt" },
	{ ROLE(IDLE),		"do_idle cpu_startup_entry" },

	/* The states, as the module counts them. */
	{ STATE(TCP_SEND),	"tcp_sendmsg tcp_sendpage tcp_bpf_sendmsg tls_*_sendmsg "
				"tls_*_sendpage mptcp_sendmsg" },
	{ STATE(TCP_RECV),	"tcp_recvmsg tcp_bpf_recvmsg* tls_sw_recvmsg mptcp_recvmsg "
				"tcp_splice_read tls_sw_splice_read tcp_zerocopy_receive tcp_read_sock" },
	{ STATE(TCP_CONN),	"inet_stream_connect inet_accept inet_shutdown inet_release" },
	{ STATE(NET_RX),	"net_rx_action napi_threaded_poll* napi_busy_loop" },
	{ STATE(NET_TX),	"net_tx_action tcp_tasklet_func tcp_tsq_workfn tcp_write_timer "
				"tcp_delack_timer tcp_keepalive_timer tcp_pace_kick "
				"tcp_compressed_ack_kick tw_timer_handler reqsk_timer_handler" },
	{ STATE(NET_VIRT),	"handle_[rt]x_kick handle_[rt]x_net tun_chr_*_iter tap_read_iter "
				"tap_write_iter" },
	{ STATE(KERNEL),	"kthread" },

	{ PART(MEASURING),	"<laws> <laws_rdma> <__builtin__ftrace> <__builtin__kprobes> "
				"*kprobe* *kretprobe* *rethook* ftrace_* arch_ftrace_* optimized_callback "
				"traceiter_*" },

	/* The parts of network overhead. */
	{ PART(CRYPTO),		"crypto_* *aes* *gcm* ghash* chacha* poly1305* <aesni_intel> "
				"<wireguard> <esp[46]*>" },
	{ PART(CHECKSUM),	"csum_partial* csum_and_copy_* do_csum skb_checksum* skb_copy_and_csum_* "
				"skb_gro_checksum_complete" },
	{ PART(COPY),		"copy_from_iter* copy_to_iter* copy_page_*_iter* simple_copy_to_iter "
				"skb_copy_datagram_* skb_datagram_iter skb_do_copy_data_nocache "
				"copy_user_* rep_movs_alternative arch_copy_*_user check_object_size" },
	{ PART(PAGES),		"alloc_pages* alloc_frozen_pages* s*_page_frag_refill page_frag_alloc* "
				"page_pool_* free_unref_* free_frozen_pages free_pages* folio_put* "
				"put_page napi_pp_put_page zerocopy_* skb_zerocopy_*" },
	{ PART(SEGMENTATION),	"*_gso_segment skb_segment* tcp_gso_* *_gro_* gro_*" },
	{ PART(WAKEUPS),	"try_to_wake_up wake_up* schedule* sock_def_readable sock_def_wakeup "
				"sk_stream_write_space sk_wait_data sk_stream_wait_* ep_poll_callback "
				"wait_woken" },
	{ PART(FILTERING),	"nf_* nft_* ip*t_do_table <nf*> <xt_*> <ip*_tables> <ip_vs*> "
				"ip_route_* ip6_route_* ip6_pol_route* fib_* fib6_* ip_forward* ip6_forward* "
				"*_dst_check br_* <bridge> <openvswitch> tcf_* tc_run <cls_*> <act_*> <bpf> "
				"sk_filter_trim_cap cgroup_bpf_* security_* xfrm*" },
	{ PART(DRIVER),		"dev_hard_start_xmit napi_poll net_rx_action net_tx_action "
				"napi_threaded_poll* napi_busy_loop <tun> <tap> <vhost*>" },
	{ PART(PROTOCOL),	"tcp_* tcp[46]_* mptcp_* tls_* ip_* ip6_* ipv6_* inet_* inet6_* udp* icmp* "
				"arp_* neigh_* netif_receive_skb* process_backlog dev_queue_xmit qdisc_* "
				"sch_direct_xmit validate_xmit_skb* tw_timer_handler reqsk_timer_handler" },

	/* The unit of work that each cost is paid for. */
	{ PER(CONNECTION),	"inet_stream_connect inet_accept inet_shutdown inet_release "
				"tcp_conn_request tcp_check_req tcp_rcv_state_process tcp_time_wait "
				"tw_timer_handler reqsk_timer_handler" },
	{ PER(FRAME_IN),	"*_gro_* gro_* *build_skb* napi_alloc_skb eth_type_trans" },
	{ PER(PACKET_IN),	"netif_receive_skb* process_backlog tcp_v[46]_do_rcv mptcp_data_ready "
				"skb_attempt_defer_free skb_defer_free_flush sock_rfree" },
	{ PER(PACKET_OUT),	"tcp_write_xmit tcp_transmit_skb tcp_send_ack tcp_stream_alloc_skb "
				"sk_stream_alloc_skb tcp_skb_entail dev_queue_xmit "
				"tcp_tasklet_func tcp_tsq_workfn tcp_pace_kick net_tx_action" },
	{ PER(FRAME_OUT),	"dev_hard_start_xmit validate_xmit_skb* napi_consume_skb "
				"dev_kfree_skb_* *_poll_tx* *_tx_poll* *clean_tx* *_tx_clean* *_tx_int "
				"*_tx_complet* *free_old_xmit*" },
	{ PER(ACK),		"tcp_clean_rtx_queue tcp_trim_head" },
	{ PER(BUFFER_IN),	"napi_poll skb_datagram_iter simple_copy_to_iter" },
	{ PER(INTERRUPT),	"net_rx_action napi_threaded_poll* napi_complete_done" },
	{ PER(SEND),		"tcp_sendmsg tcp_sendpage tls_*_sendmsg tls_*_sendpage mptcp_sendmsg" },
	{ PER(RECEIVE),		"tcp_recvmsg tcp_splice_read tcp_read_sock tcp_zerocopy_receive "
				"tls_sw_recvmsg mptcp_recvmsg copy_to_iter* copyout" },

	/* The parts of application time. */
	{ APP(FILE_COPY),	"filemap_read generic_file_read_iter *_file_read_iter *_file_buffered_read "
				"*sys_pread64 *sys_preadv*" },
	{ APP(SPLICE),		"do_sendfile do_splice *sys_sendfile* *sys_splice" },
	{ APP(EPOLL),		"*sys_epoll_* do_epoll_* *sys_poll *sys_ppoll *sys_select *sys_pselect6" },
	{ APP(SYSCALL),		"sock_write_iter sock_read_iter sock_sendmsg sock_recvmsg *sys_sendto "
				"*sys_recvfrom *sys_sendmsg *sys_recvmsg syscall_enter_* syscall_exit_*" },
	{ LEAF(SYSCALL),	"entry_SYS* syscall_return_via_sysret do_syscall_64 x64_sys_call el0_svc* "
				"invoke_syscall" },
	{ APP(TLS_LIBRARY),	"<libssl*> <libcrypto*> <libgnutls*> <libnettle*> <libfreebl*> "
				"<libmbedtls*> <libmbedcrypto*> <libwolfssl*>" },
	{ APP(COMPRESSION),	"<libz.*> <libz-ng*> <libzstd*> <libbrotli*> <liblz4*> <libdeflate*>" },
	{},
};
/* clang-format on */
