#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Longer and rougher than the suites beside this directory.
# shellcheck disable=SC2154 # read_ledger sets stored
load ../../lib/guest

teardown() {
	set_cpu1 1
	end_guest_test
}

# Processes, mappings and a CPU come and go, all at once.
check_storm() {
	local programs load
	programs=("$(workload spawn)" "$(workload brief-a)" "$(workload brief-b)"
		"$(workload churn)")
	start_recorder
	"${programs[0]}" 500 "${programs[@]:1:2}" &
	load=($!)
	"${programs[3]}" 2 "$(workload split)" &
	load+=($!)
	for _ in {1..10}; do
		set_cpu1 0
		control --dump
		set_cpu1 1
	done
	wait "${load[0]}"
	wait "${load[1]}"
	stop_recorder
	assert_equal "$(samples '' "$(report)")" "$stored"
	assert_own_images "${programs[@]}"
}

@test "module: a storm of processes, mappings and CPUs confuses no image" {
	use_collector module
	check_storm
}

@test "perf: a storm of processes, mappings and CPUs confuses no image" {
	use_collector perf
	check_storm
}
