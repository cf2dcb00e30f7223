// SPDX-License-Identifier: GPL-2.0-only
#include "../tree.h"

#include "collect/sampler/attribution.h"
#include "collect/sampler/symbols.h"

/* @stack lists functions, innermost first, as "name" or "name[module]". */
static struct stack_class class_of(const char *stack)
{
	char *copy = must(strdup(stack)), *rest = copy, *word;
	struct frame frames[32];
	size_t count = 0;

	while ((word = strsep(&rest, " "))) {
		const char *name = strsep(&word, "[");

		frames[count++] = classify_symbol(name, strsep(&word, "]"));
	}
	free(copy);
	return classify_stack(frames, count);
}

static struct work work_of(const char *stack)
{
	return class_of(stack).work;
}

#define assert_work(stack, state, part, unit)    \
	assert_true(is_same_work(work_of(stack), \
				 (struct work){ LAWS_STATE_##state, PART_##part, PER_##unit }))

#define SEND " tcp_sendmsg_locked tcp_sendmsg sock_write_iter ksys_write do_syscall_64"
#define POLL " __napi_poll net_rx_action handle_softirqs irq_exit_rcu common_interrupt"

static void an_unlisted_function_is_charged_to_its_caller(void **state)
{
	assert_work("rep_movs_alternative _copy_from_iter" SEND, TCP_SEND, COPY, SEND);
	assert_work("rmqueue __alloc_pages_noprof skb_page_frag_refill" SEND, TCP_SEND, PAGES,
		    SEND);
	assert_work("memset_erms skb_segment.cold tcp_gso_segment validate_xmit_skb" SEND, TCP_SEND,
		    SEGMENTATION, FRAME_OUT);
	assert_work("_copy_to_iter __skb_datagram_iter tcp_recvmsg", TCP_RECV, COPY, RECEIVE);
	assert_work("__check_object_size __skb_datagram_iter tcp_recvmsg", TCP_RECV, COPY,
		    BUFFER_IN);
	assert_work("rep_movs_alternative _copy_to_iter filemap_read vfs_read", APP, FILE_COPY,
		    UNKNOWN);
	assert_work("copy_page_to_iter filemap_read generic_file_splice_read do_sendfile", APP,
		    SPLICE, UNKNOWN);
}

static void a_driver_is_recognised_by_its_callers(void **state)
{
	assert_work("post[acme] acme_xmit[acme] dev_hard_start_xmit __dev_queue_xmit" SEND,
		    TCP_SEND, DRIVER, FRAME_OUT);
	assert_work("refill[acme] acme_poll[acme]" POLL, NET_RX, DRIVER, BUFFER_IN);
	assert_work("tcp_gro_receive dev_gro_receive acme_poll[acme]" POLL, NET_RX, SEGMENTATION,
		    FRAME_IN);
	assert_work("expr_eval[nf_tables] ip_rcv netif_receive_skb_list acme_poll[acme]" POLL,
		    NET_RX, FILTERING, PACKET_IN);
}

static void interrupted_frames_are_ignored(void **state)
{
	assert_work("acme_poll[acme]" POLL " _copy_from_iter" SEND, NET_RX, DRIVER, BUFFER_IN);
	assert_work("rcu_core handle_softirqs" SEND, KERNEL, UNCLASSIFIED, UNKNOWN);
	assert_work("update_curr sysvec_apic_timer_interrupt" SEND, KERNEL, UNCLASSIFIED, UNKNOWN);
	assert_work("handle_softirqs irq_exit_rcu common_interrupt" SEND, NET_IRQ, DRIVER,
		    INTERRUPT);
	assert_work("default_idle do_idle", IDLE, UNCLASSIFIED, UNKNOWN);
}

#define POLL_5_10 " net_rx_action __softirqentry_text_start do_softirq_own_stack common_interrupt"
#define HANDLER " __handle_irq_event_percpu handle_edge_irq common_interrupt do_idle"
#define IRQ_4_19 " handle_irq do_IRQ ret_from_intr" SEND

static void a_poll_function_receives_unless_its_callees_say_otherwise(void **state)
{
	assert_work("acme_poll[acme]" POLL_5_10, NET_RX, DRIVER, BUFFER_IN);
	assert_work("net_rx_action handle_softirqs", NET_RX, DRIVER, INTERRUPT);
	assert_work("napi_complete_done acme_poll" POLL_5_10, NET_RX, DRIVER, INTERRUPT);
	assert_work("kmem_cache_free consume_skb ena_io_poll" POLL, NET_RX, DRIVER, FRAME_OUT);
	assert_work("dma_unmap_page_attrs ixgbe_poll" POLL_5_10, NET_RX, DRIVER, FRAME_OUT);
	assert_work("dma_unmap_page_attrs e1000_clean_rx_irq e1000e_poll" POLL, NET_RX, DRIVER,
		    BUFFER_IN);
	assert_work("dma_unmap_page_attrs virtqueue_get_buf_ctx virtnet_poll" POLL, NET_RX, DRIVER,
		    BUFFER_IN);
	assert_work("virtqueue_get_buf_ctx __free_old_xmit virtnet_poll" POLL, NET_RX, DRIVER,
		    FRAME_OUT);
	assert_work("consume_skb tcp_v4_rcv netif_receive_skb acme_poll" POLL, NET_RX, PROTOCOL,
		    PACKET_IN);
	assert_work("nfp_net_poll[nfp]" POLL, NET_RX, DRIVER, BUFFER_IN);
}

static void only_a_nic_s_interrupts_are_network_work(void **state)
{
	assert_work("mlx5_eq_comp_int" HANDLER, NET_IRQ, DRIVER, INTERRUPT);
	assert_work("__napi_schedule acme_intr" IRQ_4_19, NET_IRQ, DRIVER, INTERRUPT);
	assert_work("e1000_clean_tx_irq e1000_intr_msix_tx" HANDLER, NET_IRQ, DRIVER, FRAME_OUT);
	assert_work("skb_recv_done vring_interrupt" HANDLER, NET_IRQ, DRIVER, INTERRUPT);
	assert_work("mlx5_cq_tasklet_cb tasklet_action_common handle_softirqs", NET_IRQ, DRIVER,
		    INTERRUPT);
	assert_work("virtblk_done vring_interrupt" HANDLER, KERNEL, UNCLASSIFIED, UNKNOWN);
	assert_work("iommu_dma_unmap_page nvme_irq" IRQ_4_19, KERNEL, UNCLASSIFIED, UNKNOWN);
	assert_work("ib_cq_completion_softirq mlx5_eq_comp_int" HANDLER, KERNEL, UNCLASSIFIED,
		    UNKNOWN);
	assert_work("update_curr smp_apic_timer_interrupt" SEND, KERNEL, UNCLASSIFIED, UNKNOWN);
	assert_false(class_of("mlx5_eq_comp_int" HANDLER).is_shared);
	assert_true(class_of("irq_entries_start").is_shared);
}

static double network_share(const struct attribution *a, const char *stack)
{
	assert_true(class_of(stack).is_shared);
	return attribution_network_share(a, class_of(stack).through);
}

#define IPI " handle_softirqs irq_exit_rcu sysvec_call_function_single do_idle"

static void shared_code_is_divided_like_the_work_that_it_served(void **state)
{
	struct attribution a = {};

	assert_near(network_share(&a, "handle_edge_irq common_interrupt"), 0);
	attribution_add(&a, class_of("acme_poll" POLL), 50);
	assert_near(network_share(&a, "handle_edge_irq common_interrupt"), 1);
	attribution_add(&a, class_of("ena_intr_msix_io" HANDLER), 1);
	attribution_add(&a, class_of("nvme_irq" HANDLER), 3);
	assert_near(network_share(&a, "handle_edge_irq common_interrupt"), 0.25);
	assert_near(network_share(&a, "handle_softirqs common_interrupt"), 1);

	assert_near(network_share(&a, &IPI[1]), 0);
	attribution_add(&a, class_of("process_backlog net_rx_action" IPI), 9);
	attribution_add(&a, class_of("blk_done_softirq" IPI), 1);
	assert_near(network_share(&a, &IPI[1]), 0.9);
	assert_int_equal(attribution_decide(&a, class_of(&IPI[1]), 0.89).state, LAWS_STATE_NET_IRQ);
	assert_int_equal(attribution_decide(&a, class_of(&IPI[1]), 0.91).state, LAWS_STATE_KERNEL);
	assert_false(class_of("handle_softirqs sysvec_apic_timer_interrupt").is_shared);
}

#define assert_subpart(stack, state, part, unit, subpart)                                        \
	assert_true(is_same_work(work_of(stack), (struct work){ LAWS_STATE_##state, PART_##part, \
								PER_##unit, SUBPART_##subpart }))
#define SPIN "native_queued_spin_lock_slowpath _raw_spin_lock"

static void a_subpart_keeps_the_part_and_unit_of_its_caller(void **state)
{
	assert_subpart(SPIN " lock_sock_nested" SEND, TCP_SEND, PROTOCOL, SEND, LOCKS);
	assert_subpart(SPIN " rmqueue_bulk __alloc_pages" SEND, TCP_SEND, PAGES, SEND, LOCKS);
	assert_subpart(SPIN " alloc_iova acme_xmit dev_hard_start_xmit" SEND, TCP_SEND, DRIVER,
		       FRAME_OUT, IOMMU);
	assert_subpart("clear_page_erms __alloc_pages" SEND, TCP_SEND, PAGES, SEND, ZEROING);
	assert_subpart("hash nf_conntrack_in ip_rcv netif_receive_skb" POLL, NET_RX, FILTERING,
		       PACKET_IN, CONNTRACK);
	assert_work("clear_page_erms handle_mm_fault", APP, UNCLASSIFIED, UNKNOWN);
	assert_work("acme_poll" POLL " " SPIN SEND, NET_RX, DRIVER, BUFFER_IN);
}

static void only_the_entry_code_counts_as_system_call_overhead(void **state)
{
	assert_work("do_syscall_64 entry_SYSCALL_64", APP, SYSCALL, UNKNOWN);
	assert_work("alloc_file do_accept __sys_accept4 do_syscall_64", APP, SYSCALL, CONNECTION);
	assert_work("do_mmap do_syscall_64 entry_SYSCALL_64", APP, UNCLASSIFIED, UNKNOWN);
	assert_work("ktime_get enter[laws]" SEND, APP, MEASURING, UNKNOWN);
}

static void addresses_are_looked_up(void **state)
{
	struct symbols symbols = {};

	put(path_to("proc", ".", "kallsyms"), "0000000000000000 T tcp_sendmsg");
	assert_false(symbols_read(&symbols, root));
	put(path_to("proc", ".", "kallsyms"), "ffffffff81002000 T tcp_sendmsg\n"
					      "ffffffff81001000 T _copy_from_iter\n"
					      "ffffffff81001800 D tcp_hashinfo\n"
					      "ffffffff81003000 t vfs_write\n"
					      "ffffffffc0001000 t nft_do_chain\t[nf_tables]");
	assert_true(symbols_read(&symbols, root));
	/* The return address is the first byte of the next function. */
	assert_true(is_same_work(
		symbols_classify(&symbols, (uint64_t[]){ 0xffffffff81001900, 0xffffffff81003000 },
				 2)
			.work,
		(struct work){ LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND }));
	assert_int_equal(symbols_classify(&symbols,
					  (uint64_t[]){ 0xffffffffc0001010, 0xffffffff81002010 }, 2)
				 .work.part,
			 PART_FILTERING);
	assert_int_equal(symbols_classify(&symbols,
					  (uint64_t[]){ 0xffffffffc0901010, 0xffffffff81002010 }, 2)
				 .work.part,
			 PART_PROTOCOL);
	symbols_free(&symbols);
}

static struct work work_in_send(struct symbols *symbols, uint64_t address)
{
	return symbols_classify(symbols, (uint64_t[]){ address, 0x1010 }, 2).work;
}

static void a_function_is_not_hidden_by_another_name_for_its_address(void **state)
{
	struct symbols symbols = {};

	put(path_to("proc", ".", "kallsyms"), "1000 T tcp_sendmsg\n"
					      "2000 T __schedule\n"
					      "2000 T __sched_text_start\n"
					      "3000 T __do_softirq\n"
					      "3000 T __kprobes_text_end\n"
					      "4000 t $x\t[ena]\n"
					      "4000 t ena_intr_msix_io\t[ena]\n"
					      "4080 t $d\t[ena]\n"
					      "5000 T common_interrupt");
	assert_true(symbols_read(&symbols, root));
	assert_int_equal(work_in_send(&symbols, 0x2010).part, PART_WAKEUPS);
	assert_int_equal(work_in_send(&symbols, 0x3010).state, LAWS_STATE_NET_RX);
	assert_false(symbols_classify(&symbols, (uint64_t[]){ 0x4010, 0x5010 }, 2).is_shared);
	assert_false(symbols_classify(&symbols, (uint64_t[]){ 0x4090, 0x5010 }, 2).is_shared);
	symbols_free(&symbols);
}

/* Raising kernel.kptr_restrict hides the modules' addresses too, which looks like new modules. */
static void symbols_are_kept_if_they_cannot_be_read_again(void **state)
{
	struct symbols symbols = {};

	put(path_to("proc", ".", "kallsyms"), "1000 T tcp_sendmsg");
	assert_true(symbols_read(&symbols, root));
	put(path_to("proc", ".", "kallsyms"), "0000 T tcp_sendmsg");
	assert_false(symbols_read(&symbols, root));
	assert_int_equal(work_in_send(&symbols, 0x1020).state, LAWS_STATE_TCP_SEND);
	assert_false(symbols_read(&symbols, path_to("proc", ".", "missing")));
	assert_int_equal(work_in_send(&symbols, 0x1020).state, LAWS_STATE_TCP_SEND);
	symbols_free(&symbols);
}

static void zeroing_is_known_on_arm64_and_in_linux_7(void **state)
{
	assert_subpart("__pi_clear_page __alloc_pages" SEND, TCP_SEND, PAGES, SEND, ZEROING);
	assert_subpart("clear_highpages_kasan_tagged __alloc_frozen_pages_noprof" SEND, TCP_SEND,
		       PAGES, SEND, ZEROING);
}

static void system_call_entry_includes_its_mitigations(void **state)
{
	assert_work("clear_bhb_loop entry_SYSCALL_64_after_hwframe", APP, SYSCALL, UNKNOWN);
	assert_work("srso_alias_untrain_ret entry_SYSCALL_64", APP, SYSCALL, UNKNOWN);
	assert_work("entry_ibpb entry_SYSCALL_64", APP, SYSCALL, UNKNOWN);
	assert_work("srso_alias_safe_ret do_syscall_64 entry_SYSCALL_64", APP, SYSCALL, UNKNOWN);
	assert_work("do_el0_svc el0_svc el0t_64_sync_handler", APP, SYSCALL, UNKNOWN);
	assert_work("entry_ibpb asm_exc_page_fault", APP, UNCLASSIFIED, UNKNOWN);
	assert_work("srso_safe_ret do_mmap do_syscall_64", APP, UNCLASSIFIED, UNKNOWN);
}

static void snmp_counters_are_read_by_name(void **state)
{
	static const char *const counters[] = { "rx_bytes", "tx_bytes", "rx_packets",
						"tx_packets" };

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		put(path_to("sys/class/net/lo", "statistics", counters[i]), "3");
	put(path_to("proc", "net", "snmp"),
	    "Ip: Forwarding ForwDatagrams InReceives InDelivers OutRequests\nIp: 2 4 10 6 20\n"
	    "Tcp: MaxConn OutSegs\nTcp: -1 400");
	read_stack_counts(root, &snapshot);
	assert_false(snapshot.has_stack);

	put(path_to("proc", "net", "netstat"),
	    "TcpExt: TCPHPAcks TCPPureAcks TCPOrigDataSent\nTcpExt: 4 5 390");
	put(path_to("proc", "net", "snmp6"),
	    "Ip6InReceives   \t1\nIp6OutRequests  \t2\nIp6InDelivers 1\nIp6OutForwDatagrams 1");
	read_stack_counts(root, &snapshot);
	assert_true(snapshot.has_stack);
	assert_memory_equal(&snapshot.stack,
			    &((struct stack_counts){ 11, 22, 400, 390, 9, 3, 2, 0, 7, 5 }),
			    sizeof(snapshot.stack));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unlisted_function_is_charged_to_its_caller),
		cmocka_unit_test(a_driver_is_recognised_by_its_callers),
		cmocka_unit_test(interrupted_frames_are_ignored),
		cmocka_unit_test(a_poll_function_receives_unless_its_callees_say_otherwise),
		cmocka_unit_test(only_a_nic_s_interrupts_are_network_work),
		cmocka_unit_test(shared_code_is_divided_like_the_work_that_it_served),
		cmocka_unit_test(a_subpart_keeps_the_part_and_unit_of_its_caller),
		cmocka_unit_test(only_the_entry_code_counts_as_system_call_overhead),
		cmocka_unit_test(addresses_are_looked_up),
		cmocka_unit_test(a_function_is_not_hidden_by_another_name_for_its_address),
		cmocka_unit_test(symbols_are_kept_if_they_cannot_be_read_again),
		cmocka_unit_test(zeroing_is_known_on_arm64_and_in_linux_7),
		cmocka_unit_test(system_call_entry_includes_its_mitigations),
		cmocka_unit_test(snmp_counters_are_read_by_name),
	};

	return cmocka_run_group_tests(tests, make_root, remove_root);
}
