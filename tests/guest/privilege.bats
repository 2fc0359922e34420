#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What runs as root, and what a user without privilege can do.
load ../lib/guest

PARANOID=/proc/sys/kernel/perf_event_paranoid

teardown() {
	echo 3 >"$PARANOID"
	end_guest_test
}

check_split_of_privilege() {
	local worker state
	record "$(workload split)" 0.3
	worker=$(worker_pid)
	[[ $worker != "$(<"$SESSION/lock")" ]]
	state=$(<"/proc/$worker/status")
	[[ ! $state =~ (Uid|Gid|Groups):([[:blank:]][0-9]+)*[[:blank:]]0[[:space:]] ]] ||
		fail "the worker has an id of root's: $state"
	assert_contains "$state" $'CapPrm:\t0000000000000000'
	assert_contains "$state" $'CapEff:\t0000000000000000'
	assert_contains "$state" $'NoNewPrivs:\t1'
	assert_equal "$(find "$SESSION" ! -user root)" ''
	assert_contains "$(as_user opreport --session-dir="$SESSION" --symbols)" sixty
}

# bats test_tags=on:6_1
@test "module: the worker has no privilege, and the files are root's for all to read" {
	use_recorder module
	check_split_of_privilege
}

# bats test_tags=on:6_12
@test "perf: the worker has no privilege, and the files are root's for all to read" {
	use_recorder perf
	check_split_of_privilege
}

# bats test_tags=on:6_1
@test "at Debian's perf_event_paranoid, operf gives a remedy that works" {
	use_recorder operf
	assert_equal "$(<"$PARANOID")" 3
	run ! as_user operf touch ran
	[[ ! -e ran ]]
	[[ $output =~ sysctl\ (-w\ )?(kernel.perf_event_paranoid=[0-9]) ]] || fail "$output"
	sysctl "${BASH_REMATCH[2]}"
	record "$(workload split)" 0.3
	assert_contains "$(report --symbols)" sixty
	assert_equal "$(find "$SESSION" ! -user nobody)" ''
}

# bats test_tags=on:6_12
@test "a user may not record the system" {
	use_recorder pid
	run ! control --start
	assert_contains "$output" root
	[[ ! -e $SESSION/lock ]]
}
