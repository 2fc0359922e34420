#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known profiles, recorded system-wide by each collector.
load ../lib/guest

teardown() {
	end_guest_test
}

@test "module: a 60/30/10 split over functions comes back" {
	use_collector module
	check_function_split
}

# bats test_tags=on:6_12
@test "module: a 50/30/20 split over threads comes back" {
	use_collector module
	check_thread_split
}

@test "module: 1,000 brief processes keep their own images" {
	use_collector module
	check_brief_processes
}

@test "module: images hold while threads map and unmap memory" {
	use_collector module
	check_mapping_churn
}

# bats test_tags=on:6_12
@test "perf: a 60/30/10 split over functions comes back" {
	use_collector perf
	check_function_split
}

# bats test_tags=on:6_1
@test "perf: a 50/30/20 split over threads comes back" {
	use_collector perf
	check_thread_split
}

# bats test_tags=on:6_1
@test "perf: 1,000 brief processes keep their own images" {
	use_collector perf
	check_brief_processes
}

# bats test_tags=on:6_12
@test "perf: images hold while threads map and unmap memory" {
	use_collector perf
	check_mapping_churn
}
