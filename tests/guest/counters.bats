#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module's events on a machine without a PMU.
# shellcheck disable=SC2154 # read_ledger sets taken and lost
load ../lib/guest

setup() {
	use_collector module
}

teardown() {
	set_cpu1 1
	end_guest_test
}

# bats test_tags=on:6_1
@test "without a PMU, cycles are refused, and the default is the timer" {
	printf '%s\n' CHOSEN_EVENTS_0=CPU_CLK_UNHALTED:100000:0:1:1 NR_CHOSEN=1 >daemonrc
	run ! start_recorder
	assert_contains "$output" CPU_CLK_UNHALTED
	assert_contains "$output" TIMER

	rm daemonrc
	run -0 start_recorder
	assert_contains "${output,,}" timer
	assert_equal "$(</dev/oprofile/cpu_type)" timer
	"$(workload split)" 0.2
	stop_recorder
	assert_contains "$(report --symbols --exclude-dependent "$(workload split)")" sixty
}

# bats test_tags=on:6_12
@test "a known number of page faults comes back, from a CPU that came and went" {
	local faults
	faults=$(workload touch-pages)
	set_cpu1 0
	start_recorder --event=page-faults:1:0:0:1
	for _ in 1 2; do
		set_cpu1 1
		taskset -c 1 "$faults" 300
		set_cpu1 0
	done
	stop_recorder
	assert_equal "$lost" 0
	assert_equal "$(samples touch "$(report --symbols "$faults")")" $((2 * 6 * 300))
}

# bats test_tags=on:6_1
@test "every context switch is sampled, beside the timer, under the task that left" {
	cp /bin/bash sleeper
	mkfifo never
	start_recorder --event=context-switches:1 --event=TIMER
	./sleeper -c 'for _ in {1..200}; do read -rt 0.005 <>never || :; done'
	stop_recorder
	assert_equal "$taken" "$(module_count sample_received)"
	assert_that "$(samples sleeper "$(report event:context-switches)") >= 180" switches
	assert_that "$(samples '' "$(report event:TIMER)") > 0" 'timer samples'
}

@test "the device checks counters, keeps each to its CPUs, and counts throttling" {
	modprobe oprofile
	"$OP_BUILD/tests/guest/device-test" counters
}
