# SPDX-License-Identifier: GPL-2.0-only

.PHONY: validate validate-remedies validate-native check-decisions

validate: deps-validate ## predict real offloads in a guest, make them, and compare; CASES=REGEX picks
	@tests/validate/run '$(CASES)'

validate-remedies: deps-validate deps-decisions ## the same for changes to the host or the application
	@LIST=remedy_cases tests/validate/run '$(CASES)'

validate-native: deps-validate programs workloads ## the same on this machine's CPUs, without the module; needs root
	@tests/validate/native '$(CASES)'

check-decisions: deps-decisions ## check the decision for real servers in a guest; CASES=REGEX picks
	@tests/decisions/run '$(CASES)'
