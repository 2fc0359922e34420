# SPDX-License-Identifier: GPL-2.0-or-later
# A machine with no PMU: the default, refusals, and throttling.
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/recorder

RATE=/proc/sys/kernel/perf_event_max_sample_rate

setup() {
	use_recorder module
	rate=$(<"$RATE")
}

teardown() {
	echo "$rate" >"$RATE"
	control --deinit
}

# bats test_tags=on:6_1
@test "with no PMU the default is the timer, and a classic daemonrc gets the remedy" {
	printf '%s\n' CHOSEN_EVENTS_0=CPU_CLK_UNHALTED:100000:0:1:1 NR_CHOSEN=1 >daemonrc
	run -1 control --start
	assert_contains "$output" 'no PMU'
	assert_contains "$output" --event=default
	run -0 start_recorder --event=default
	assert_contains "$output" 'using the timer: this machine has no cycle counter'
	perform "$(workload split)" 0.2
	stop_recorder
	assert_that "$stored > 100"
}

# bats test_tags=on:6_12
@test "timer=1 refuses other events" {
	modprobe oprofile timer=1
	run -1 control --start --event=page-faults
	assert_contains "$output" 'load the module without timer=1'
}

# bats test_tags=on:6_12
@test "throttling is told at the stop and in reports, with the share lost" {
	echo 500 >"$RATE"
	run -0 --separate-stderr operf --frequency=4000 -d "$SESSION" "$(workload split)" 0.5
	assert_contains "$stderr" 'the kernel throttled sampling'
	run -0 report
	[[ $output =~ lost\ about\ ([0-9.]+)%.*lower\ --frequency ]] || fail "$output"
	note "throttling lost ${BASH_REMATCH[1]}%"
	assert_that "${BASH_REMATCH[1]} > 10"
}
