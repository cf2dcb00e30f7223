#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The same suite with more sizes, longer bursts, and each rank late in turn.
EXHAUSTIVE=1 exec "$(dirname "$0")/adapter.sh"
