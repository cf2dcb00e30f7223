# SPDX-License-Identifier: GPL-2.0-only
# Documentation/compatibility.md describes this.

.PHONY: check-compat

check-compat: deps-check ## build the last release, and cross its programs and modules with these
	@tests/compat/cross-check
