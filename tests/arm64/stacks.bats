#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known stacks on arm64. Its clock counts instructions, so short runs are enough.
export STACK_SECONDS=0.1
load ../lib/arm64
load ../lib/stacks-system

FRAMES=(page_fault vfork plt vdso realigned expression coroutine generated)
PROGRAMS=(static debug_frame thread loader deleted undescribed garbage)

teardown() {
	end_arm64_test
}

@test "module: stacks pass signals and untouched pages, and go into the kernel" {
	use_recorder module
	check_stacks plain both_stacks untouched huge_thread system_call
}

@test "perf: stacks pass signals, and go into the kernel" {
	use_recorder perf
	check_stacks plain signal untouched system_call
}

# bats test_tags=slow
@test "module: stacks of odd frames come back from the timer" {
	use_recorder module
	modprobe oprofile timer=1
	check_stacks "${FRAMES[@]}"
}

# bats test_tags=slow
@test "module: stacks of odd programs come back" {
	use_recorder module
	check_stacks "${PROGRAMS[@]}"
}

# bats test_tags=slow
@test "module: stacks of great depth come back" {
	use_recorder module
	check_stacks huge deep too_deep
}

# bats test_tags=slow
@test "perf: stacks of odd frames come back" {
	use_recorder perf
	check_stacks "${FRAMES[@]}"
}

# bats test_tags=slow
@test "perf: stacks of odd programs come back" {
	use_recorder perf
	check_stacks "${PROGRAMS[@]}"
}

# bats test_tags=slow
@test "perf: stacks of great depth come back" {
	use_recorder perf
	check_stacks huge deep too_deep
}
