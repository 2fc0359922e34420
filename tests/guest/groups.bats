#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What the module's recorder learns of processes that do not last.
load ../lib/guest

teardown() {
	end_guest_test
}

# bats test_tags=on:6_12
@test "module: short processes keep their arguments" {
	local split seconds names
	split=$(workload split)
	use_collector module
	start_recorder
	# Any new file wakes the recorder, so only later runs tell.
	"$split" 0.1
	control --mark=known
	for seconds in 0.21 0.22; do
		sleep 1 # by now only the module can wake the recorder
		"$split" "$seconds"
	done
	control --stop
	names=$(report --by=process since:known)
	for seconds in 0.21 0.22; do
		assert_contains "$names" "split $seconds ["
	done
	refute_contains "$names" 'split 0.1 ['
}
