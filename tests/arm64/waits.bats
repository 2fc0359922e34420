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
	assert_that "$(waited "^waits;$MAIN;reader;.*;el0t_64_sync;.*;(anon_)?pipe_read;" blocked) > 1500000"
}

# Where the kernel can be preempted, these waits begin in an interrupt.
# bats test_tags=slow
@test "module: waits for the CPU in the middle of a system call have whole stacks" {
	use_recorder module
	start_recorder --off-cpu "${STACK_OPTIONS[@]}"
	perform bash -c 'for _ in 1 2; do dd if=/dev/urandom of=/dev/null bs=1M count=2 & done; wait'
	stop_recorder
	read_waits
	local all whole
	all=$(waited '^(dd|busybox);' preempted)
	whole=$(waited '^(dd|busybox);.*;el0t_64_sync;.*;vfs_read;' preempted)
	note "$whole us of $all, of which $(waited ';vfs_read;.*;el1h_64_irq;' preempted) in an interrupt"
	assert_that "$whole > $all / 2" || fail "$(<preempted)"
}
