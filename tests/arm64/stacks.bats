#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known stacks on arm64. Its clock counts instructions, so short runs are enough.
STACK_SECONDS=0.1
load ../lib/arm64
load ../lib/stacks-system

# Copying a stack takes much of a millisecond here.
RATE=--frequency=200
OTHERS=(static debug_frame thread loader vfork plt vdso realigned expression
	coroutine deleted generated undescribed garbage deep too_deep page_fault)

teardown() {
	end_arm64_test
}

@test "module: stacks pass signals and untouched pages, and go into the kernel" {
	use_recorder module
	check_stacks "$RATE" plain both_stacks untouched huge_thread system_call
}

@test "perf: stacks pass signals, and go into the kernel" {
	use_recorder perf
	check_stacks "$RATE" plain signal untouched system_call
}

# bats test_tags=slow
@test "module: every other known stack comes back from the timer" {
	use_recorder module
	modprobe oprofile timer=1
	check_stacks "$RATE" "${OTHERS[@]}" signal huge bottomless system_call
}

# bats test_tags=slow
@test "perf: every other known stack comes back" {
	use_recorder perf
	check_stacks "$RATE" "${OTHERS[@]}" altstack huge
}
