# SPDX-License-Identifier: GPL-2.0-only
# The budget's benchmark, and the tests that need Prometheus. CI leaves both out.

.PHONY: check-prometheus bench-budget

check-prometheus: deps-check ## have Debian's Prometheus scrape a guest, and try the rules and the dashboard
	@PLAN=prometheus tests/run '^6.12 prometheus'

bench-budget: deps-bench ## measure what the default budget costs, and what it does to the figures
	@tools/bench/budget
