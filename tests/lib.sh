# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The library for shell test suites. Documentation/development.md explains how to write one, and
# tests/host/rig.sh shows that each check here can fail.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
export root

# shellcheck source=tests/lib/runner.sh
. "$root/tests/lib/runner.sh"
# shellcheck source=tests/lib/checks.sh
. "$root/tests/lib/checks.sh"
# shellcheck source=tests/lib/facts.sh
. "$root/tests/lib/facts.sh"
