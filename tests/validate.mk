# SPDX-License-Identifier: GPL-2.0-only

.PHONY: validate check-decisions

validate: deps-validate ## predict real offloads in a guest, make them, and compare; CASES=REGEX picks
	@tests/validate/run '$(CASES)'

check-decisions: deps-decisions ## check the decision for real servers in a guest; CASES=REGEX picks
	@tests/decisions/run '$(CASES)'
