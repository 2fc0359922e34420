#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Kernel code that comes and goes is named, and never as what it replaced.
load ../lib/guest
load ../lib/hot

teardown() {
	echo 0 >/proc/sys/kernel/kptr_restrict
	remove_hot
	end_guest_test
}

# begin COLLECTOR: with no kept symbols of our modules, which are the smallest.
begin() {
	use_collector "$1"
	[[ ! -d $SESSION ]] || find "$SESSION" -name '*.symbols' -size 1 -delete
}

hot_rows() {
	report --symbols | grep -E ' (hot_.|\[bpf]|\[kernel-generated]) '
}

# check_in_turn INSERT: the kernel gives each module the memory of the last.
check_in_turn() {
	local prefix
	start_recorder
	for prefix in first other again; do
		"$1" $prefix
		remove_hot
	done
	insert_briefly first
	remove_hot
	stop_recorder
	local rows
	rows=$(hot_rows)
	assert_hot "$rows" {first,other,again}_in_{init,text,cold,exit}
	assert_that "$(samples '[kernel-generated]' "$rows") < 20" 'unplaced samples'
}

# One program is loaded before the start, and two come and go in turn.
check_bpf() {
	local program rows
	program=$(workload bpf-run)
	"$program" loaded_before_the_start loaded 3>&- &
	wait_until test -e loaded
	start_recorder
	rm loaded
	wait $!
	"$program" brief_one
	"$program" brief_two
	stop_recorder
	rows=$(hot_rows | sed -E 's/ bpf_prog_[0-9a-f]{16}_/ /')
	assert_hot "$rows" loaded_before_the_start brief_one brief_two
	assert_contains "$rows" '[bpf]'
}

@test "module: brief modules in turn, one of them rebuilt, in every text section" {
	begin module
	check_in_turn insert_briefly
}

# bats test_tags=on:6_1
@test "perf: brief modules in turn, one of them rebuilt, in every text section" {
	begin perf
	check_in_turn insert_slowly
}

# bats test_tags=on:6_12
@test "module: BPF programs" {
	begin module
	check_bpf
}

# bats test_tags=on:6_1
@test "perf: BPF programs, at kptr_restrict=1" {
	begin perf
	echo 1 >/proc/sys/kernel/kptr_restrict
	check_bpf
}

# bats test_tags=on:6_12
@test "a module stays named when a CPU returns, and its kept symbols heal" {
	begin module
	insert first
	start_recorder --private
	control --shutdown
	chmod 600 "$SESSION"/images/*.symbols
	truncate -s -20 "$SESSION/images/$(od -An -v -j16 -tx1 \
		/sys/module/hot_a/notes/.note.gnu.build-id | tr -d ' \n').symbols"
	chmod 755 "$SESSION" "$SESSION"/{images,samples}
	rm daemonrc
	start_recorder
	set_cpu1 0
	set_cpu1 1
	control --status >/dev/null
	echo >/sys/module/hot_a/parameters/run
	taskset -c 1 insmod "$OP_BUILD/hot/$(uname -r)/other/hot_b.ko" linger=1
	stop_recorder
	assert_hot "$(hot_rows)" first_in_text other_in_{init,text}
	assert_equal "$(find "$SESSION/images" -name '*.symbols' ! -perm -044)" ''
}

# bats test_tags=on:6_1
@test "kptr_restrict=2: oprofile.ko gives the names, and perf_event names the setting" {
	use_recorder module
	insert first
	echo 2 >/proc/sys/kernel/kptr_restrict
	start_recorder
	echo >/sys/module/hot_a/parameters/run
	dd if=/dev/urandom of=/dev/null bs=1M count=20 2>/dev/null
	control --shutdown
	assert_hot "$(hot_rows)" first_in_text
	assert_that "$(samples chacha_permute "$(report --symbols)") > 10"

	control --reset
	RECORDER=perf record dd if=/dev/urandom of=/dev/null bs=1M count=5
	run -0 report --symbols
	assert_equal "$(grep -c kptr_restrict <<<"$output")" 1
	refute_contains "$output" chacha
}
