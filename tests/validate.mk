# SPDX-License-Identifier: GPL-2.0-only

.PHONY: validate

validate: deps-validate ## predict real offloads in a guest, make them, and compare; CASES=REGEX picks
	@tests/validate/run '$(CASES)'
