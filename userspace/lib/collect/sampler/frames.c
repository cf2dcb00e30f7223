// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules that classify kernel functions. Names are matched without their leading
 * underscores.
 *
 * The state, the part, the unit and the rest are decided separately. For a function, the first
 * matching rule that sets one wins; for a stack, the innermost function that sets it wins.
 * A function that is not listed, such as memcpy(), is charged to its caller.
 *
 * Driver time is whatever the network stack calls to transmit and to poll. Drivers are named only
 * to tell whose interrupt a handler serves.
 */
#include "collect/sampler/classify.h"

/* clang-format off */
#define ROLE(name)	{ .role = FRAME_##name }
#define STATE(name)	{ .work.state = LAWS_STATE_##name }
#define PART(name)	{ .work.part = PART_##name }
#define APP(name)	{ .work.part = PART_##name, .is_app = true }
#define CALL(name)	{ .work = { .part = PART_SYSCALL, .unit = PER_##name }, .is_app = true }
#define LEAF(name)	{ .work.part = PART_##name, .is_app = true, .leaf = true }
#define PER(name)	{ .work.unit = PER_##name }
#define POLLED(name)	{ .polled_unit = PER_##name }
#define SUBPART(name)	{ .work.subpart = SUBPART_##name }
#define DEVICE(name)	{ .device = DEVICE_##name }

const struct frame_rule frame_rules[] = {
	/* Entry points: the frames beyond one of these belong to other work. */
	{ ROLE(SOFTIRQ),	"handle_softirqs do_softirq do_softirq_own_stack softirqentry_text_start "
				"tasklet_action*" },
	{ ROLE(DEVICE),		"common_interrupt asm_common_interrupt irq_entries_start do_IRQ "
				"irqentry_text_start ret_from_intr gic_handle_irq handle_irq_event* "
				"irq_thread_fn irq_forced_thread_fn *sysvec_hyperv_callback "
				"hyperv_vector_handler *sysvec_xen_hvm_callback xen_evtchn_do_upcall "
				"*sysvec_posted_msi_notification el[01]*_irq el[01]_interrupt" },
	{ ROLE(IPI),		"*sysvec_call_function* *call_function_interrupt "
				"*call_function_single_interrupt ipi_handler" },
	{ ROLE(IRQ_ENTRY),	"asm_sysvec_* sysvec_* *apic_timer_interrupt "
				"*reschedule_interrupt *irq_work_interrupt hrtimer_interrupt" },
	{ ROLE(IDLE),		"do_idle cpu_startup_entry cpuidle_enter* default_idle* intel_idle* "
				"acpi_idle_* poll_idle" },

	/* The states, as the module counts them. */
	{ STATE(TCP_SEND),	"tcp_sendmsg tcp_sendpage tcp_bpf_sendmsg tls_*_sendmsg "
				"tls_*_sendpage mptcp_sendmsg" },
	{ STATE(TCP_RECV),	"tcp_recvmsg tcp_bpf_recvmsg* tls_sw_recvmsg mptcp_recvmsg "
				"tcp_splice_read tls_sw_splice_read tcp_zerocopy_receive tcp_read_sock" },
	{ STATE(TCP_CONN),	"inet_stream_connect inet_accept inet_shutdown inet_release "
				"mptcp_stream_accept" },
	{ STATE(UDP_SEND),	"udp_sendmsg udpv6_sendmsg udp_sendpage" },
	{ STATE(UDP_RECV),	"udp_recvmsg udpv6_recvmsg udp_bpf_recvmsg" },
	{ STATE(NET_RX),	"net_rx_action napi_threaded_poll* napi_busy_loop cpu_map_kthread_run" },
	{ STATE(NET_TX),	"net_tx_action tcp_tasklet_func tcp_tsq_workfn tcp_write_timer "
				"tcp_delack_timer tcp_keepalive_timer tcp_pace_kick "
				"tcp_compressed_ack_kick tw_timer_handler reqsk_timer_handler "
				"qdisc_watchdog htb_work_func ifb_ri_tasklet mptcp_worker "
				"mptcp_retransmit_timer" },
	{ STATE(NET_IRQ),	"napi_watchdog mlx[45]_cq_tasklet_cb usbnet_bh*" },
	{ STATE(NET_TUNNEL),	"wg_packet_*_worker padata_parallel_worker padata_serial_worker "
				"xfrm_trans_reinject" },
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
	{ PART(FILTERING),	"nf_* nft_* ip*t_do_table <nf_*> <nft_*> <xt_*> <ip*_tables> <ip_vs*> "
				"ip_route_* ip6_route_* ip6_pol_route* fib_* fib6_* ip_forward* ip6_forward* "
				"*_dst_check br_* <bridge> <openvswitch> tcf_* tc_run <cls_*> <act_*> <bpf> "
				"sk_filter_trim_cap cgroup_bpf_* security_* xfrm*" },
	{ PART(DRIVER),		"dev_hard_start_xmit napi_poll net_rx_action net_tx_action "
				"napi_threaded_poll* napi_busy_loop <tun> <tap> <vhost*> "
				"napi_watchdog mlx[45]_cq_tasklet_cb usbnet_bh*" },
	{ PART(PROTOCOL),	"tcp_* tcp[46]_* mptcp_* tls_* ip_* ip6_* ipv6_* inet_* inet6_* udp* icmp* "
				"arp_* neigh_* netif_receive_skb* process_backlog dev_queue_xmit qdisc_* "
				"sch_direct_xmit validate_xmit_skb* tw_timer_handler reqsk_timer_handler" },

	/* The unit of work that each cost is paid for. */
	{ PER(CONNECTION),	"inet_stream_connect inet_accept inet_shutdown inet_release "
				"tcp_conn_request tcp_check_req tcp_rcv_state_process tcp_time_wait "
				"mptcp_stream_accept tw_timer_handler reqsk_timer_handler" },
	{ PER(FRAME_IN),	"*_gro_* gro_* *build_skb* napi_alloc_skb eth_type_trans" },
	{ PER(PACKET_IN),	"netif_receive_skb* process_backlog tcp_v[46]_do_rcv mptcp_data_ready "
				"skb_attempt_defer_free skb_defer_free_flush sock_rfree pcrypt_aead_dec" },
	{ PER(PACKET_OUT),	"tcp_write_xmit tcp_transmit_skb tcp_send_ack tcp_stream_alloc_skb "
				"sk_stream_alloc_skb tcp_skb_entail dev_queue_xmit pcrypt_aead_enc "
				"tcp_tasklet_func tcp_tsq_workfn tcp_pace_kick qdisc_run "
				"udp_send_skb udp_v6_send_skb" },
	{ PER(FRAME_OUT),	"dev_hard_start_xmit validate_xmit_skb* napi_consume_skb net_tx_action "
				"dev_kfree_skb_* kfree_skb_flush *_poll_tx* *_tx_poll* *clean_tx* "
				"*_tx_clean* *_tx_int *_tx_complet* *free_old_xmit* efx_xmit_done* "
				"*free_tx_desc *reclaim_completed_tx netvsc_send_completion" },
	{ PER(ACK),		"tcp_clean_rtx_queue tcp_trim_head" },
	{ PER(BUFFER_IN),	"skb_datagram_iter simple_copy_to_iter" },
	{ PER(INTERRUPT),	"net_rx_action napi_threaded_poll* napi_complete_done "
				"napi_watchdog mlx[45]_cq_tasklet_cb" },
	{ PER(SEND),		"tcp_sendmsg tcp_sendpage tls_*_sendmsg tls_*_sendpage mptcp_sendmsg "
				"udp_sendmsg udpv6_sendmsg udp_sendpage" },
	{ PER(RECEIVE),		"tcp_recvmsg tcp_splice_read tcp_read_sock tcp_zerocopy_receive "
				"tls_sw_recvmsg mptcp_recvmsg copy_to_iter* copyout udp_recvmsg "
				"udpv6_recvmsg" },

	/*
	 * A poll function both receives and cleans up after transmission. Where the clean-up is
	 * inlined, only what it calls tells the two apart. Linux 5.10 has no napi_poll frame.
	 */
	{ { .polls = true },	"napi_poll net_rx_action napi_threaded_poll* napi_busy_loop" },
	{ POLLED(BUFFER_IN),	"*_rx_* *_rx *_rcv_* *_rq_* page_pool_* virtqueue_get_buf* *_fill_recv "
				"t4_ethrx_handler refill_fl" },
	{ POLLED(FRAME_OUT),	"*_tx_* *_tx consume_skb dev_consume_skb_* dma_unmap_* dql_completed "
				"iommu_dma_unmap_* intel_unmap* netif_schedule_queue tcp_wfree sock_wfree "
				"skb_release_* kfree_skbmem" },

	{ SUBPART(IOMMU),	"iommu_* *_iommu_* arm_smmu_* *_iova *_iova_* iova_* intel_map_* "
				"intel_unmap* qi_submit_sync" },
	{ SUBPART(LOCKS),	"*queued_*_lock_slowpath osq_lock *_spin_on_owner *_optimistic_spin "
				"rtlock_slowlock*" },
	{ SUBPART(ZEROING),	"clear_page clear_page_erms clear_page_rep clear_page_orig clear_pages* "
				"pi_clear_page clear_highpage* kernel_init_pages kernel_init_free_pages" },
	{ SUBPART(CONNTRACK),	"nf_conntrack_* nf_ct_* ipv[46]_conntrack_* nf_confirm ipv[46]_confirm "
				"<nf_conntrack*>" },

	/* Whose interrupt it is. The first rule wins for RDMA and storage on a NIC's hardware. */
	{ DEVICE(OTHER),	"nvme_* blk_* scsi_* ahci_* ata_* virtblk_* virtscsi_* storvsc_* blkif_* "
				"megasas_* lpfc_* qla2* xhci_* ehci_* usb_* serial8250_* i8042_* acpi_irq "
				"vfio_* ib_* mlx[45]_ib_* <nvme*> <mpt3sas> <smartpqi> <hpsa> <aacraid> "
				"<i915> <amdgpu> <nvidia*> <snd*>" },
	{ DEVICE(NIC),		"napi_schedule* rps_trigger_softirq trigger_rx_softirq netif_* "
				"*consume_skb* dev_kfree_skb_* skb_recv_done skb_xmit_done "
				"mlx[45]_* mlx5e_* ice_* idpf_* i40e_* iavf_* ixgbe* igb* igc_* e1000* "
				"bnxt_* bnx2* tg3_* ena_* gve_* netvsc_* mana_* efx_* ef100_* t4_* "
				"vmxnet3_* qede_* qlcnic_* be_msix enic_* nfp_* ionic_* hns3_* "
				"xennet_* rtl8169_*" },

	/* The parts of application time. */
	{ APP(FILE_COPY),	"filemap_read generic_file_read_iter *_file_read_iter *_file_buffered_read "
				"*sys_pread64 *sys_preadv*" },
	{ APP(SPLICE),		"do_sendfile do_splice *sys_sendfile* *sys_splice" },
	{ CALL(CONNECTION),	"*sys_accept* *sys_connect *sys_socket *sys_shutdown sock_close "
				"sock_free_inode" },
	{ APP(EPOLL),		"*sys_epoll_* do_epoll_* *sys_poll *sys_ppoll *sys_select *sys_pselect6" },
	{ APP(SYSCALL),		"sock_write_iter sock_read_iter sock_sendmsg sock_recvmsg *sys_sendto "
				"*sys_recvfrom *sys_sendmsg *sys_recvmsg syscall_enter_* syscall_exit_*" },
	{ LEAF(SYSCALL),	"entry_SYS* syscall_return_via_sysret do_syscall_64 x64_sys_call el0_svc* "
				"do_el0_svc invoke_syscall" },
	{ { .is_mitigation = true },
				"x86_indirect_* *_return_thunk srso_* *_untrain_ret entry_ibpb write_ibpb "
				"clear_bhb_loop" },
	{ APP(TLS_LIBRARY),	"<libssl*> <libcrypto*> <libgnutls*> <libnettle*> <libfreebl*> "
				"<libmbedtls*> <libmbedcrypto*> <libwolfssl*> <libs2n*> "
				"<*tcnative*> <*conscrypt*>" },
	{ APP(COMPRESSION),	"<libz.*> <libz-ng*> <libzstd*> <libbrotli*> <liblz4*> <libdeflate*>" },
	{},
};
/* clang-format on */
