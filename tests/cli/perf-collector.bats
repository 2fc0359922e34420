#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What only the perf_event collector has to get right.
# shellcheck disable=SC2154,SC2016 # read_ledger sets taken; scripts are quoted
load ../lib/common
load ../lib/recorder
load ../lib/known

teardown() {
	end_recorder
}

# assert_named IMAGE: it has samples, in the functions of the workload "split".
assert_named() {
	assert_share sixty 60 15 "$(report --symbols --exclude-dependent "$1")"
}

loader() {
	ldd "$1" | grep -o '/[^ ]*/ld-[^ ]*'
}

@test "the recorder is never an application" {
	use_recorder operf
	record --frequency=20000 "$(workload split)" 0.1
	refute_contains "$(report)" operf
}

@test "under ld.so, the program is the application" {
	use_recorder operf
	split=$(workload split)
	record "$(loader "$split")" "$split" 0.4
	assert_share split 100 10 "$(report)"
}

@test "a program that runs already is named, though it is deleted" {
	use_recorder pid
	cp "$(workload split)" doomed
	"${AS_USER[@]}" ./doomed 600 3>&- &
	TARGET=$!
	wait_until test "/proc/$TARGET/exe" -ef doomed
	mv doomed kept
	cp kept doomed
	rm kept
	control --start --pid="$TARGET"
	enough() {
		control --dump
		(($(samples '' "$(report)") > 300))
	}
	wait_until enough
	assert_contains "$(report)" kept
	refute_contains "$(report)" doomed
}

@test "a tree that forks while it is attached is counted once, and no stranger" {
	use_recorder pid
	split=$(workload split)
	mkfifo -m 666 go
	"${AS_USER[@]}" bash -c 'for i in {1..150}; do
			(read -r _ <go; "$0" 0.01; echo >>ended) & sleep 0.002
		done; wait; exec sleep 600' "$split" 3>&- &
	TARGET=$!
	control --start --pid="$TARGET"
	as_user "$(workload brief-a)"
	exec {gate}<>go
	yes '' | head -n 150 >&"$gate"
	wait_until grep -qx sleep "/proc/$TARGET/comm"
	stop_recorder
	assert_equal "$(wc -l <ended)" 150
	refute_contains "$(report)" brief-a
	attached=$(samples '' "$(report --exclude-dependent "$split")")

	RECORDER=operf SESSION=$PWD/again record bash -c \
		'for i in {1..150}; do "$0" 0.01 & done; wait' "$split"
	inherited=$(samples '' "$(SESSION=$PWD/again report --exclude-dependent "$split")")
	assert_within "$attached / $inherited" 1 0.25 'samples, against operf'
}

@test "a new program that ends before it is read is named, unless it was overwritten" {
	use_recorder pid
	start_recorder
	kill -STOP "$(worker_pid)"
	perform sh -c 'cp "$1" fresh && ./fresh 0.4 && cp "$1" reused && ./reused 0.1 && cp "$2" reused' \
		sh "$(workload split)" "$(workload stacks)"
	kill -CONT "$(worker_pid)"
	stop_recorder
	assert_named "$PWD/fresh"
	run -0 report --symbols --exclude-dependent "$PWD/reused"
	assert_contains "$output" 'reused has no names: it changed after it was sampled'
}

@test "lost records of mappings leave the profile whole from then on" {
	use_recorder pid
	split=$(workload split)
	ulimit -l 512 # which makes the rings small
	start_recorder
	worker=$(worker_pid)
	kill -STOP "$worker"
	perform taskset -c "$(first_cpu)" "$(workload spawn)" 3000 /bin/true
	kill -CONT "$worker"
	control --dump
	perform "$split" 0.4
	stop_recorder
	assert_contains "$(<"$SESSION/samples/oprofiled.log")" 'mappings were lost'
	assert_named "$split"
}
