#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known waits on arm64, where the module walks the kernel's frames itself.
load ../lib/arm64
load ../lib/stacks
load ../lib/waits
load ../lib/waits-system

teardown() {
	end_reader
	end_arm64_test
}

# bats test_tags=slow
@test "module: waits get their times and stacks, whether they end or not" {
	use_recorder module
	start_reader
	record_wait_cases 'sleep 0.4' 'mutex 0.4' 'cpu 0.2'
	assert_all_waited sleeper napper locker holder
	assert_rivals_waited
	read_waits "tgid:$READER" # among others it is folded away, as a sleeper
	assert_that "$(waited "^waits;$MAIN;reader;.*;el0t_64_sync;.*;pipe_read;" blocked) > 1500000"
}
