#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Longer and rougher than the suites beside this directory.
# shellcheck disable=SC2154 # read_ledger sets taken and stored
load ../../lib/guest
load ../../lib/hot

teardown() {
	set_cpu1 1
	remove_hot
	end_guest_test
}

# What the source counted is what the ledger has, and what it stored is reported.
stop_and_balance() {
	stop_recorder
	note "taken $taken, stored $stored"
	assert_that "$stored > 0"
	assert_equal "$(samples '' "$(report)")" "$stored"
	[[ $RECORDER != module ]] || assert_equal "$taken" "$(module_count sample_received)"
}

# Processes, mappings and a CPU come and go, all at once.
check_storm() {
	local programs load
	programs=("$(workload spawn)" "$(workload brief-a)" "$(workload brief-b)"
		"$(workload churn)")
	start_recorder
	"${programs[0]}" 500 "${programs[@]:1:2}" &
	load=($!)
	"${programs[3]}" 2 "$(workload split)" &
	load+=($!)
	for _ in {1..10}; do
		set_cpu1 0
		control --dump
		set_cpu1 1
	done
	wait "${load[0]}"
	wait "${load[1]}"
	stop_and_balance
	assert_own_images "${programs[@]}"
}

# Two programs at one address take turns with one pid.
check_pid_reuse() {
	local programs round reused=0
	programs=("$(workload brief-a)" "$(workload brief-b)")
	start_recorder --callgraph=16
	for ((round = 0; round < 200; round++)); do
		echo 19999 >/proc/sys/kernel/ns_last_pid
		"${programs[round % 2]}" &
		reused=$((reused + ($! == 20000)))
		wait $!
	done
	assert_that "$reused > 100" 'rounds with the same pid'
	stop_and_balance
	assert_own_images "${programs[@]}"
}

check_thread_storm() {
	local swarm load stacks
	swarm=$(workload swarm)
	start_recorder --off-cpu
	"$swarm" 30 3>&- &
	load=$!
	for _ in {1..3}; do
		set_cpu1 0
		control --dump
		set_cpu1 1
	done
	wait $load
	stop_recorder
	note "taken $taken, stored $stored"
	stacks=$(report --format=folded event:TIMER "$swarm")
	assert_contains "$stacks" 'descend;descend;buzz'
	stacks=$(report --format=folded event:OFF_CPU "$swarm")
	assert_contains "$stacks" 'descend;descend;'
}

check_passing_modules() {
	local prefix
	start_recorder --callgraph=16
	for _ in {1..4}; do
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
	check_storm
}

@test "perf: a storm of processes, mappings and CPUs confuses no image" {
	use_collector perf
	check_storm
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
