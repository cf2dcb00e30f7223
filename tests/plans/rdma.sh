# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make check-rdma": the tests of laws-rdma at full length.

guest 6.1 "adapter-full" --cpus 2
guest 6.12 "adapter-full" --cpus 2
