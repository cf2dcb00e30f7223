#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs adapter.sh with more message sizes, longer bursts, and each rank arriving late in turn.
EXHAUSTIVE=1 exec "$(dirname "$0")/adapter.sh"
