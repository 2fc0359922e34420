#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module by itself, through its device; the cases are in device/.
load ../lib/guest

setup() {
	dmesg --clear
	modprobe oprofile timer=1
}

teardown() {
	set_cpu1 1
	rmmod oprofile
	assert_quiet_kernel
}

@test "the device refuses bad requests, and its rings add up" {
	"$OP_BUILD/tests/guest/device-test" control
}

@test "samples come at the rate asked for, and describe their task" {
	"$OP_BUILD/tests/guest/device-test" samples
}

@test "each cookie leads to the file that was sampled" {
	"$OP_BUILD/tests/guest/device-test" files
}

@test "the module has the classic files, and leaves none behind" {
	local name
	[[ $(</sys/module/oprofile/cpu_type) == timer ]]
	for name in {event_lost_overflow,sample_lost_no_{mapping,mm},bt_lost_no_mapping} \
		cpu{0,1}/{sample_{received,lost_overflow,invalid_eip},backtrace_aborted}; do
		[[ $(<"/sys/module/oprofile/stats/$name") =~ ^[0-9]+$ ]]
	done
	rmmod oprofile
	[[ ! -e /dev/oprofile/device && ! -e /sys/module/oprofile ]]
	modprobe oprofile
}
