#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The timer on arm64, and the reports of what it records.
load ../lib/arm64

teardown() {
	end_arm64_test
}

# 100 million instructions take 1.6 seconds, and interrupts add a little to that.
check_timer() {
	local text
	record_with "$@" -- loop 100
	text=$(report -l)
	assert_contains "$text" 'Profiling through timer interrupt'
	assert_within "$(samples loop "$text")" 1700 150 samples
	assert_within "$(samples major "$text") / $(samples minor "$text")" 3 0.3 'major to minor'
}

@test "module: with timer=1 the timer samples, and opannotate disassembles" {
	use_recorder module
	modprobe oprofile timer=1
	check_timer
	run -0 opannotate --session-dir="$SESSION" --assembly --include-symbols=major /bin/loop
	assert_contains "$output" 'file format elf64-littleaarch64'
	[[ $output =~ [1-9][0-9]+\ +[0-9.]+\ :\ +[0-9a-f]+:.subs.x0,\ x0,\ \#0x2 ]]
}

@test "perf: the timer samples when it is asked for" {
	use_recorder perf
	check_timer --event=TIMER
}
