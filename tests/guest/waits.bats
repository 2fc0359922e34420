#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known waits, recorded system-wide at the default rate and buffer size.
load ../lib/guest
load ../lib/stacks
load ../lib/waits
load ../lib/waits-system

teardown() {
	end_reader
	end_guest_test
}

@test "module: sleeps, a mutex and a busy CPU get their times, on their stacks" {
	use_collector module
	record_wait_cases 'sleep 1' 'mutex 1' 'cpu 1'
	assert_all_waited sleeper napper locker holder
	assert_rivals_waited
}

# bats test_tags=on:6_12
@test "module: 10,000 short waits and a long one of equal total get their times" {
	use_collector module
	check_waits_mix short-long
}

# bats test_tags=on:6_1
@test "module: a wait from before the start counts once at each dump, and not while stopped" {
	use_collector module
	check_waits_in_progress
}

# bats test_tags=on:6_12
@test "perf: sleeps and a mutex get their times, on their stacks" {
	use_collector perf
	record_wait_cases 'sleep 1' 'mutex 1'
	assert_all_waited sleeper napper locker holder
}
