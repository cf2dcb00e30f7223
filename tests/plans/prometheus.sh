# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make check-prometheus".

guest 6.12 "prometheus" --cpus 1 --nic-speed 100000 --env "PROMETHEUS=${PROMETHEUS:-}"
