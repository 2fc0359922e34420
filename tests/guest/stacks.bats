#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known stacks, recorded system-wide.
# shellcheck disable=SC2154 # read_ledger sets stored
load ../lib/guest
load ../lib/stacks-system

teardown() {
	[[ -z ${SPINNER-} ]] || kill -KILL "$SPINNER"
	end_guest_test
}

@test "module: stacks go from user code into the kernel, and over both of a signal's" {
	use_collector module
	check_stacks plain thread system_call page_fault both_stacks deleted
}

# An emulator takes a millisecond to copy the largest of these.
# bats test_tags=on:6_12
@test "module: stacks are whole past 256 KB and untouched pages, and marked past 512 KB" {
	use_collector module
	check_stacks --frequency=100 huge huge_thread untouched bottomless
}

# bats test_tags=on:6_1
@test "module: stacks pass signals, stubs, the vDSO, odd frames and generated code" {
	use_collector module
	check_stacks signal vfork plt plt_undescribed vdso realigned expression \
		coroutine generated
}

# bats test_tags=on:6_12
@test "module: stacks of odd programs are whole, and those that cannot be are marked" {
	use_collector module
	check_stacks static debug_frame loader deep too_deep \
		undescribed garbage
}

# bats test_tags=on:6_12
@test "perf: stacks go from user code into the kernel" {
	use_collector perf
	check_stacks system_call page_fault huge
}

# bats test_tags=on:6_1
@test "module: an older process has stacks, and a full ring cuts them short" {
	local before
	use_collector module
	"$(workload stacks)" huge 1000 3>&- &
	SPINNER=$!
	start_recorder --callgraph=1024 --frequency=200 --cpu-buffer-size=1
	kill -STOP "$(worker_pid)"
	before=$(module_count sample_received)
	until (($(module_count sample_received) > before + 150)); do sleep 0.2; done
	kill -CONT "$(worker_pid)"
	stop_recorder
	report --format=folded >folded 2>advice
	assert_contains "$(<advice)" 'a larger --cpu-buffer-size or a lower --frequency; but the module'
	assert_equal "$(count_stacks '')" "$stored"
	assert_stacks spin "($MAIN;huge|$CUT);spin"
	assert_that "$(count_stacks "$MAIN;huge;spin") >= 1" 'whole stacks'
	assert_that "$(count_stacks "$CUT;spin") >= 10" 'short stacks'
}

# These programs lie at one address, so a stale map would mix their callers.
# bats test_tags=on:6_12
@test "module: the callers of brief processes are in their own programs" {
	use_collector module
	enough() {
		report --format=folded >folded
		(($(count_stacks ';brief_a ') >= 10 && $(count_stacks ';brief_b ') >= 10))
	}
	record_until enough --callgraph=1024 "${STACK_OPTIONS[@]}" \
		"$(workload spawn)" 40 "$(workload brief-a)" "$(workload brief-b)"
	assert_stacks brief_a "$MAIN;brief_a"
	assert_stacks brief_b "$MAIN;brief_b"
}
