#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known profiles, recorded system-wide by each collector.
load ../lib/guest

teardown() {
	end_guest_test
}

@test "module: a 60/30/10 split over functions comes back" {
	use_recorder module
	check_function_split
}

@test "module: a 50/30/20 split over threads comes back" {
	use_recorder module
	check_thread_split
}

@test "module: 1,000 brief processes keep their own images" {
	use_recorder module
	check_brief_processes
}

@test "module: images hold while threads map and unmap memory" {
	use_recorder module
	check_mapping_churn 0.7
}

@test "perf: a 60/30/10 split over functions comes back" {
	use_recorder perf
	check_function_split
}

@test "perf: a 50/30/20 split over threads comes back" {
	use_recorder perf
	check_thread_split
}

@test "perf: 1,000 brief processes keep their own images" {
	use_recorder perf
	check_brief_processes
}

@test "perf: images hold while threads map and unmap memory" {
	use_recorder perf
	check_mapping_churn 0.7
}
