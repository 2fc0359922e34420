#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The machine changes under the profiler, and the profiler comes and goes.
# shellcheck disable=SC2154 # read_ledger sets stored
load ../lib/guest

teardown() {
	[[ -z ${LOAD-} ]] || kill "${LOAD[@]}"
	set_cpu1 1
	end_guest_test
}

check_unmount() {
	mkdir disk
	mount -t tmpfs disk disk
	cp "$(workload split)" disk/
	start_recorder
	disk/split 0.5
	wait_until umount disk
	assert_contains "$(control --status)" 'Daemon running'
	control --dump
	assert_contains "$(report --symbols --exclude-dependent "$PWD/disk/split")" sixty
}

# CPU 1 is absent at the start, and then comes, goes and comes again.
check_hotplug() {
	local split round before count=0
	split=$(workload split)
	set_cpu1 0
	start_recorder --separate=lib,kernel,cpu
	for round in 1 2; do
		before=$count
		set_cpu1 1
		control --dump
		taskset -c 1 "$split" 0.5
		set_cpu1 0
		control --dump
		count=$(samples '' "$(report --exclude-dependent cpu:1 "$split")")
		assert_that "$count > $before" "CPU 1's samples after round $round"
	done
	stop_recorder
	assert_equal "$(samples '' "$(report --merge=cpu)")" "$stored"
}

@test "modprobe oprofile timer=1 loads the installed module" {
	modprobe -r oprofile
	modprobe oprofile timer=1
	assert_equal "$(</sys/module/oprofile/cpu_type)" timer
	[[ -c /dev/oprofile/device ]]
	modprobe -r oprofile
	[[ ! -e /sys/module/oprofile ]]
}

@test "twenty rounds of --init, --start and --deinit under load log nothing" {
	use_collector module
	nice "$(workload split)" 1000 3>&- &
	LOAD=($!)
	nice "$(workload spawn)" 1000000 "$(workload brief-a)" 3>&- &
	LOAD+=($!)
	dmesg --clear
	for _ in {1..20}; do
		control --init
		start_recorder
		control --deinit
		[[ ! -e /sys/module/oprofile ]]
	done
	assert_quiet_kernel
	assert_that "$(samples sixty "$(report --symbols "$(workload split)")") > 0"
}

@test "module: a profiled file system can be unmounted while recording goes on" {
	use_collector module
	check_unmount
}

# bats test_tags=on:6_12
@test "perf: a profiled file system can be unmounted while recording goes on" {
	use_collector perf
	check_unmount
}

@test "module: a CPU is sampled whenever it is online" {
	use_collector module
	check_hotplug
}

# bats test_tags=on:6_1
@test "perf: a CPU is sampled whenever it is online" {
	use_collector perf
	check_hotplug
}
