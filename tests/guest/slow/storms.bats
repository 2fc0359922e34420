#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Longer and rougher than the suites beside this directory.
# shellcheck disable=SC2154 # read_ledger and refute_foreign_images set variables
load ../../lib/guest
load ../../lib/hot

teardown() {
	set_cpu1 1
	remove_hot
	end_guest_test
}

# The ledger adds up, and not by calling a record damaged.
stop_and_note() {
	local status losses
	control --stop
	status=$(control --status)
	read_ledger "$status"
	losses=$(grep ^Losses: <<<"$status")
	note "taken $taken, stored $stored, lost $lost. $losses"
	assert_that "$stored > 0"
	refute_contains "$losses" invalid
}

# What the source counted is what the ledger has, and what it stored is reported.
stop_and_balance() {
	stop_and_note
	assert_equal "$(samples '' "$(report)")" "$stored"
	[[ $RECORDER != module ]] || assert_equal "$taken" "$(module_count sample_received)"
}

cycle_cpu1() {
	local round
	for ((round = 0; round < $1; round++)); do
		set_cpu1 0
		control --dump
		set_cpu1 1
	done
}

# storm CYCLES: processes, mappings and a CPU come and go, all at once.
# Sets programs.
storm() {
	local load
	programs=("$(workload spawn)" "$(workload brief-a)" "$(workload brief-b)"
		"$(workload churn)")
	start_recorder
	"${programs[0]}" 150 "${programs[@]:1:2}" &
	load=($!)
	"${programs[3]}" 1 "$(workload split)" &
	load+=($!)
	cycle_cpu1 "$1"
	wait "${load[0]}"
	wait "${load[1]}"
	stop_and_balance
}

# Two programs at one address take turns with one pid.
check_pid_reuse() {
	local programs round reused=0
	programs=("$(workload brief-a)" "$(workload brief-b)")
	start_recorder --callgraph=16
	for ((round = 0; round < 100; round++)); do
		echo 19999 >/proc/sys/kernel/ns_last_pid
		"${programs[round % 2]}" &
		reused=$((reused + ($! == 20000)))
		wait $!
	done
	assert_that "$reused > 50" 'rounds with the same pid'
	stop_and_balance
	# Stacks can overflow perf_event's ring in a guest. The ledger has those.
	lost=0 assert_own_images "${programs[@]}"
}

check_thread_storm() {
	local swarm load stacks
	swarm=$(workload swarm)
	start_recorder --off-cpu
	"$swarm" 5 3>&- &
	load=$!
	cycle_cpu1 3
	wait $load
	stop_and_note
	stacks=$(report --format=folded event:TIMER "$swarm")
	assert_contains "$stacks" 'descend;descend;buzz'
	stacks=$(report --format=folded event:OFF_CPU "$swarm")
	assert_contains "$stacks" 'descend;descend;'
}

check_passing_modules() {
	local prefix
	start_recorder --callgraph=16
	for _ in 1 2; do
		for prefix in first other again; do
			insert $prefix
			remove_hot
		done
	done
	stop_and_balance
}

check_clock_steps() {
	local step split
	split=$(workload split)
	start_recorder --callgraph=16
	for step in '+2 hours' '-5 hours' '+3 hours'; do
		"$split" 0.3
		date --set="$step" >/dev/null
		"$split" 0.3
		control --dump
	done
	stop_and_balance
}

@test "module: a storm of processes, mappings and CPUs confuses no image" {
	use_collector module
	storm 4
	assert_own_images "${programs[@]}"
}

@test "perf: a storm of processes and mappings confuses no image" {
	use_collector perf
	storm 0
	assert_own_images "${programs[@]}"
}

# What a CPU maps before perf watches it again is not known, so samples go unnamed.
@test "perf: a CPU that comes and goes in that storm is logged, and misnames nothing" {
	use_collector perf
	storm 4
	refute_foreign_images "${programs[@]}"
	assert_that "$named >= 200" 'samples with an image'
	assert_contains "$(<"$SESSION/samples/oprofiled.log")" 'a CPU came online'
}

@test "module: a reused pid confuses no image" {
	use_collector module
	check_pid_reuse
}

@test "perf: a reused pid confuses no image" {
	use_collector perf
	check_pid_reuse
}

@test "module: a storm of threads keeps its stacks and waits" {
	use_collector module
	check_thread_storm
}

@test "perf: a storm of threads keeps its stacks and waits" {
	use_collector perf
	check_thread_storm
}

# These strike within the scheduler and the fault handler, under their locks.
@test "module: counters with stacks outlast a storm of threads and CPUs" {
	local load event sum=0 count
	use_collector module
	start_recorder --callgraph=16 --event=context-switches:10 --event=page-faults:10
	"$(workload swarm)" 5 3>&- &
	load=$!
	cycle_cpu1 3
	wait $load
	stop_and_note
	for event in context-switches page-faults; do
		count=$(samples '' "$(report event:$event)")
		assert_that "$count > 0" "samples of $event"
		sum=$((sum + count))
	done
	assert_equal $sum "$stored"
	assert_equal "$taken" "$(module_count sample_received)"
}

@test "module: kernel modules come and go" {
	use_collector module
	check_passing_modules
}

@test "perf: kernel modules come and go" {
	use_collector perf
	check_passing_modules
}

@test "module: steps of the clock lose no sample" {
	use_collector module
	check_clock_steps
}

@test "perf: steps of the clock lose no sample" {
	use_collector perf
	check_clock_steps
}

@test "rmmod is refused while recording, and works once the daemon is killed" {
	use_collector module
	start_recorder --callgraph=16
	for _ in {1..5}; do
		run ! rmmod oprofile
		assert_contains "$output" 'in use'
		"$(workload split)" 0.1
	done
	stop_and_balance
	control --shutdown

	start_recorder --off-cpu
	kill -KILL "$(worker_pid)"
	wait_until rmmod oprofile
	wait_until test ! -e "$SESSION/lock"
	record "$(workload split)" 0.1
}
