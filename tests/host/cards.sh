#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the options that name cards and prices. tests/unit/card_file.c covers the file format.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

recording=$root/tests/fixtures/version-1.laws

test_a_copy_of_a_class_gives_the_same_report_as_the_class() {
	run 0 laws "$recording" --json --card TLS
	mv out class.json
	sed 's/$/\r/' "$root/userspace/cards/tls.card" | iconv -t UTF-16 >copy.card
	run 0 laws "$recording" --json --card copy.card
	cmp class.json out
}

test_a_card_that_cannot_be_read_is_explained() {
	expect_usage_error "card 'tsl'.*modern, tls, rdma, dpu, toe" "$recording" --card tsl
	run 1 laws "$recording" --card .
	expect_text err 'cannot use \. as a card: Is a directory'
	run 1 laws "$recording" --card /dev/zero
	expect_text err 'larger than 64 KiB'
	run 1 laws "$recording" --card /dev/null
	expect_text err 'it is empty'
	printf 'name = x\noffloads = \033[2J\n' >bad.card
	run 1 laws "$recording" --card bad.card
	expect_text err 'bad.card, line 2: invalid offloads .\\x1b\[2J'
	expect_empty out
}

test_two_cards_cannot_share_a_name() {
	cp "$root/userspace/cards/dpu.card" mine.card
	expect_usage_error "'dpu' and 'mine.card' are both named 'dpu'" "$recording" --card dpu --card mine.card
	expect_usage_error 'at most 16' "$recording" --card={a..q}
}

test_prices_and_counts_that_make_no_sense_are_refused() {
	expect_usage_error '--servers .*whole number' "$recording" --servers 2.5
	expect_usage_error '--server-cost .*negative' "$recording" --server-cost -1
	expect_usage_error '--card-price .*out of range' "$recording" --server-cost 9k --card-price 0
	expect_usage_error '--target-load .*more than 100%' "$recording" --target-load 120%
	expect_usage_error '--target-load .*below 1%' "$recording" --target-load 0
	expect_usage_error 'add --server-cost' "$recording" --card-price 900
	expect_usage_error '--allow .*choose from: .*rdma' "$recording" --allow rdma,magic
	expect_usage_error '--allow .*choose from' "$recording" --allow ,
}

test_prices_are_in_one_currency() {
	expect_usage_error '--server-cost is in USD, but --card-price is in EUR' "$recording" \
		--server-cost '12k USD' --card-price '900 €'
	printf 'name = x\noffloads = tso\nprice = £900\n' >x.card
	expect_usage_error '--server-cost is in EUR, but x.card is in GBP' "$recording" \
		--server-cost 12k€ --card x.card
	run 0 laws "$recording" --server-cost '12,000 GBP' --card x.card
}

run_tests
