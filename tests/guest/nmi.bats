#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module's counters in real NMIs, which come from the PMU in nmi/.
# shellcheck disable=SC2154 # read_ledger sets taken, stored and lost
load ../lib/guest
load ../lib/stacks-system

# Between the change of page tables and that of thread, no user stack can be read.
SWITCHING=";$CUT;.*;__schedule[; ]"

setup_file() {
	modprobe -r oprofile
	insmod "$OP_BUILD/nmi/$(uname -r)/nmi_pmu.ko"
}

teardown_file() {
	modprobe -r oprofile
	rmmod nmi_pmu
}

setup() {
	use_collector module
}

teardown() {
	end_guest_test
}

@test "samples taken in NMIs give a known split, and each is in the ledger" {
	local split rows before nmis=/sys/module/nmi_pmu/parameters/overflows_in_nmi
	split=$(workload split)
	start_recorder --event=INST_RETIRED:1000000:0:1:1
	assert_equal "$(</dev/oprofile/cpu_type)" x86_64/cpu
	for _ in {1..20}; do
		taskset -c 1 "$split" 2
		before=$(<$nmis)
		control --dump
		assert_that "$(samples '' "$(report)") >= $before" 'dumped samples'
		rows=$(report --symbols --exclude-dependent "$split")
		if is_settled "$rows"; then break; fi
	done
	stop_recorder
	note "$(<$nmis) NMIs: taken $taken, stored $stored, lost $lost"
	assert_equal "$taken" "$(<$nmis)"
	assert_equal "$(samples '' "$(report)")" "$stored"
	refute_contains "$(report 2>&1)" throttled
	assert_split "$rows"
	assert_own_images "$split"
}

# bats test_tags=on:6_1
@test "stacks taken in NMIs are whole, except in a context switch" {
	EXCUSED=$SWITCHING check_stacks --event=INST_RETIRED:2000000:0:1:1 \
		thread untouched system_call
}

# bats test_tags=on:6_12
@test "a stack that a context switch cut short is not blamed on the buffer" {
	local switching status
	enough() {
		report --format=folded >folded 2>advice
		switching=$(count_stacks "^dd$SWITCHING")
		((switching >= 20))
	}
	record_until enough --callgraph=1024 "${STACK_OPTIONS[@]}" \
		--event=INST_RETIRED:2000000:0:1:1 \
		taskset -c 1 sh -c 'dd if=/dev/zero bs=64k count=4000 status=none | dd of=/dev/null bs=64k status=none'
	status=$(control --status)
	note "$switching in a switch; $(grep -F 'not followed' <<<"$status")"
	assert_that "$switching >= 20" 'stacks in a switch'
	[[ $status =~ kernel\ not\ followed\ ([0-9]+) ]]
	assert_that "${BASH_REMATCH[1]} >= $switching" 'stacks with that cause'
	[[ ! $status =~ stack\ not\ copied\ ([0-9]+) ]] ||
		assert_that "${BASH_REMATCH[1]} < $switching / 2" 'stacks not copied'
	assert_contains "$(<advice)" 'where the kernel could not be followed'
}

# bats test_tags=on:6_12
@test "events that share a counter are reported as throttled" {
	start_recorder --event=cache-references:2000000 --event=instructions:2000000
	"$(workload split)" 0.5
	stop_recorder
	assert_contains "$(report 2>&1)" throttled
}

# bats test_tags=on:6_1
@test "with timer=1 the default is the timer, and a counter is refused" {
	modprobe -r oprofile
	modprobe oprofile timer=1
	assert_equal "$(</sys/module/oprofile/cpu_type)" timer
	run -0 start_recorder
	assert_contains "${output,,}" timer
	control --shutdown
	run ! start_recorder --event=cycles:1000000
	assert_contains "$output" timer=1
}
