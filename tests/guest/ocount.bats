#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ocount on whole CPUs.
load ../lib/common

# bats test_tags=on:6_12
@test "ocount -s and -C count each CPU's own events" {
	enter_scratch
	ocount -s -c -b -e page-faults >all 2>all.err 3>&- &
	local all=$!
	ocount -C 1 -b -e page-faults >one 2>one.err 3>&- &
	local one=$!
	wait_until grep -q 'to stop counting' all.err
	wait_until grep -q 'to stop counting' one.err
	taskset -c 0 "$(workload touch-pages)" 6000
	taskset -c 1 "$(workload touch-pages)" 3000
	kill -INT $all $one
	wait $all
	wait $one

	# The shell's own faults come on top.
	assert_within "$(grep ^0,page-faults, all | cut -d, -f3)" 40000 4000
	assert_within "$(grep ^1,page-faults, all | cut -d, -f3)" 22000 4000
	assert_within "$(grep ^page-faults, one | cut -d, -f2)" 22000 4000

	run -1 ocount -C 0,900
	assert_contains "$output" 'CPU 900 is not online'
	run -1 as_user ocount -s -e page-faults -i 1:1
	assert_contains "$output" 'sysctl kernel.perf_event_paranoid=0'
}
