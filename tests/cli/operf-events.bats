#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# operf on events other than the timer, of the kind that needs no PMU.
# shellcheck disable=SC2154
load ../lib/common

setup() {
	enter_scratch
}

@test "a known number of page faults is recovered" {
	run -0 operf --events=page-faults:10 "$(workload refault)" 20000
	read_ledger "$output"
	assert_equal "$lost" 0
	assert_within "$(samples touch "$(opreport -l)")" 2000 "$(nproc --all)"
}

@test "two events are kept apart, and shown side by side" {
	run -0 operf --events=page-faults:10,cpu-clock:1000000 "$(workload refault)" 20000
	read_ledger "$output"
	local faults clock
	faults=$(opreport -l event:page-faults) clock=$(opreport -l event:cpu-clock)
	assert_within "$(samples touch "$faults")" 2000 "$(nproc --all)"
	assert_equal "$(samples spin "$faults")" 0
	assert_within "$(samples spin "$clock")" 200 50
	assert_equal $(($(samples '' "$faults") + $(samples '' "$clock"))) "$stored"
	opreport -l | grep -E '^ *([0-9]+ +[0-9.e-]+ +){2}.*spin$'
}

@test "the default event is one of a list, and displaces no other" {
	for list in page-faults:10,default default,page-faults:10; do
		run -0 operf --events=$list "$(workload refault)" 20000
		read_ledger "$output"
		assert_within "$(samples touch "$(opreport -l event:page-faults)")" 2000 "$(nproc --all)"
		(($(samples spin "$(opreport -l "event:$(ophelp -d | cut -d: -f1)")") > 0))
	done
}

@test "without the right to kernel code, an event falls back or is refused" {
	if (($(</proc/sys/kernel/perf_event_paranoid) < 2)); then
		run -0 as_user operf --events=context-switches:1 sleep 0.1
		refute_contains "$output" perf_event_paranoid
		return
	fi
	run -0 as_user operf --events=page-faults:10 "$(workload refault)" 20000
	assert_contains "$output" 'kernel code is not sampled, since kernel.perf_event_paranoid'
	assert_within "$(samples touch "$(opreport -l)")" 2000 "$(nproc --all)"
	for event in context-switches page-faults:10:0:1:0; do
		run -1 as_user operf --events="$event" touch ran
		assert_contains "$output" 'kernel.perf_event_paranoid=1'
		[[ ! -e ran ]]
	done
}

@test "an event of the kernel's alone is refused for user code" {
	run -1 operf --events=context-switches:100:0:0:1 touch ran
	assert_contains "$output" 'only in the kernel'
	run -1 ophelp -e software/config=11/:10000:0:0:1
	assert_contains "$output" 'only in the kernel'
}

@test "a timer that cannot keep up does not pass in silence" {
	run -0 as_user operf --frequency=100000 --events=TIMER "$(workload split)" 0.2
	read_ledger "$output"
	note "$taken of 20000 samples"
	((taken > 17000)) || assert_contains "$output" 'a lower --frequency'
}

@test "an event that never reaches its count is not silent" {
	run -0 operf --events=page-faults:1000000 true
	assert_contains "$output" 'no event reached its count'
}
