#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Counting, and sampling on overflows, with a PMU whose counts are known.
load ../lib/arm64

PERIOD=1000003

teardown() {
	end_arm64_test
}

cycle_samples() {
	echo $(($1 * 1000000 * CYCLES_PER_INSTRUCTION / PERIOD))
}

# Kernel mode is left out, since only the loop's own length is known.
check_cycles() {
	use_recorder "$1"
	record_with --event="CPU_CLK_UNHALTED:$PERIOD:0:0:1" -- loop 100
	assert_loop 1 "$(cycle_samples 100)" "$(report -l)"
	assert_equal "${lost-}" 0
}

check_side_by_side() {
	local text events=("cycles:$PERIOD:0:0:1" "instructions:$PERIOD:0:0:1")
	use_recorder "$1"
	if [[ $1 == operf ]]; then
		record_with --events="${events[0]},${events[1]}" -- loop 300
	else
		record_with "${events[@]/#/--event=}" -- loop 300
	fi
	text=$(report -l)
	[[ $text =~ ^CPU:\ .*,\ speed\ ([0-9.]+)\ MHz\ \(estimated\) ]] || fail "$text"
	assert_within "${BASH_REMATCH[1]}" 1000 20 'speed in MHz'
	assert_equal "$(sed -n 's/^Counted \(.*\) events (.*) with a unit mask of 0x00 (.*) count /\1 /p' <<<"$text")" \
		"cycles $PERIOD"$'\n'"instructions $PERIOD" || fail "$text"
	assert_loop 1 "$(cycle_samples 300)" "$text"
	assert_loop 3 300 "$text"
}

check_default() {
	use_recorder "$1"
	assert_kernel_named
	run -0 report
	# A thousand samples a second, at 1 GHz.
	[[ $output =~ Counted\ CPU_CYCLES\ events.*\ count\ 1000000$'\n' ]]
}

@test "module: cycles give count/period samples, split 75 to 25" {
	check_cycles module
}

@test "perf: cycles give count/period samples, split 75 to 25" {
	check_cycles perf
}

@test "module: cycles and instructions show side by side" {
	check_side_by_side module
}

@test "operf: cycles and instructions show side by side" {
	check_side_by_side operf
}

@test "module: the default is cycles, and kernel functions are named" {
	check_default module
}

@test "operf: the default is cycles, and kernel functions are named" {
	check_default operf
}

@test "ocount gets a loop of known length within 0.1%" {
	local instructions cycles
	run -0 ocount --brief-format --events=INST_RETIRED:0:0:1,CPU_CLK_UNHALTED:0:0:1 loop 200
	instructions=$(awk -F, '/^INST_RETIRED/ { print $2 }' <<<"$output")
	cycles=$(awk -F, '/^CPU_CLK_UNHALTED/ { print $2 }' <<<"$output")
	note "$instructions instructions and $cycles cycles, for a loop of 200000000"
	assert_within "$instructions" 200000000 200000 instructions
	assert_within "$cycles / $CYCLES_PER_INSTRUCTION" 200000000 200000 cycles
}

@test "ophelp lists the PMU's events" {
	run -0 ophelp
	assert_contains "${output^^}" 'CPU_CYCLES: (COUNTER: '
	assert_contains "${output^^}" 'INST_RETIRED: (COUNTER: '
	# Only libpfm4 has this one; the kernel has the next.
	assert_contains "$output" 'L1D_CACHE_REFILL_RD: (counter: '
	run -0 ophelp stall_frontend
	assert_equal "$output" $((0x23))
}
