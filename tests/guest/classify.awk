# SPDX-License-Identifier: GPL-2.0-only
# Reads "perf script -F comm,ip,sym" and counts the busy samples, and those whose call graph passes
# through the network stack. It names TCP's own functions, not the ones that the module hooks.
#
# A sample that is due in an interrupt handler is taken when the handler has returned, below
# common_interrupt. The NIC must therefore be the only device that is in use.

BEGIN { RS = "" }

/ (tcp_(sendmsg|recvmsg|sendpage|close|tasklet_func)|net_[rt]x_action|common_interrupt)(\n|$)/ {
	network++
	busy++
	next
}
$1 != "swapper" { busy++ }

END { printf "busy_samples=%d\nnetwork_samples=%d\n", busy, network }
