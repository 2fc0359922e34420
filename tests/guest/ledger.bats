#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Every sample that is taken is stored, or counted as lost.
# shellcheck disable=SC2154 # read_ledger sets taken and lost
load ../lib/guest

teardown() {
	end_guest_test
}

@test "module: with a stopped daemon and a tiny buffer, the ledger is the module's" {
	use_collector module
	check_ledger_with_losses
	assert_equal "$taken" "$(module_count sample_received)"
	assert_equal "$lost" "$(module_count sample_lost_overflow)"
}

# bats test_tags=on:6_1
@test "perf: a stopped daemon with a tiny buffer counts its losses" {
	use_collector perf
	check_ledger_with_losses
}

# bats test_tags=on:6_12
@test "module: --dump gives every earlier sample" {
	use_collector module
	check_dump_is_complete
}

# bats test_tags=on:6_1
@test "perf: --dump gives every earlier sample" {
	use_collector perf
	check_dump_is_complete
}
