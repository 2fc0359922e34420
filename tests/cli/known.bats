#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known profiles, recorded by a user without privilege.
load ../lib/common
load ../lib/recorder
load ../lib/known

teardown() {
	end_recorder
}

@test "operf: a 60/30/10 split over functions comes back" {
	use_recorder operf
	check_function_split
}

@test "operf: a 50/30/20 split over threads comes back" {
	use_recorder operf
	check_thread_split
}

@test "operf: 1,000 brief processes keep their own images" {
	use_recorder operf
	check_brief_processes
}

@test "operf: images hold while threads map and unmap memory" {
	use_recorder operf
	check_mapping_churn
}

@test "opcontrol --pid: a 60/30/10 split over functions comes back" {
	use_recorder pid
	check_function_split
}

@test "opcontrol --pid: a 50/30/20 split over threads comes back" {
	use_recorder pid
	check_thread_split
}

@test "opcontrol --pid: 1,000 brief processes keep their own images" {
	use_recorder pid
	check_brief_processes
}

@test "opcontrol --pid: images hold while threads map and unmap memory" {
	use_recorder pid
	check_mapping_churn
}

@test "opcontrol --pid: a stopped daemon with a tiny buffer counts its losses" {
	use_recorder pid
	check_ledger_with_losses
}

@test "opcontrol --pid: --dump gives every earlier sample" {
	use_recorder pid
	check_dump_is_complete
}
