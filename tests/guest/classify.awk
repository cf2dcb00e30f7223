# SPDX-License-Identifier: GPL-2.0-only
# Reads "perf script -F comm,ip,sym" and counts the busy samples, and those whose call graph passes
# through the network stack. It names TCP's own functions, not the ones that the module hooks.

BEGIN { RS = "" }

$1 == "swapper" { next }
{ busy++ }
/ (tcp_sendmsg|tcp_recvmsg|tcp_sendpage|net_rx_action|net_tx_action|tcp_close)(\n|$)/ { network++ }

END { printf "busy_samples=%d\nnetwork_samples=%d\n", busy, network }
