#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The daemon's own command line, signals and files.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
}

teardown() {
	end_recorder
}

is_gone() {
	[[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]]
}

@test "it takes the classic options, and starts paused" {
	start_target
	as_user oprofiled --session-dir="$SESSION" --pid="$TARGET" --no-vmlinux \
		--separate-lib=1 --separate-thread=1 --events=
	assert_contains "$(control --status)" "Daemon paused: pid $(<"$SESSION/lock")"
	control --start
	perform "$(workload split)" 0.2
	stop_recorder
	assert_contains "$(find "$SESSION/samples/current")" tid
}

@test "bad options are refused before it detaches" {
	for word in --bogus --separate-lib=2 --frequency=0 stray; do
		run -1 oprofiled --session-dir="$SESSION" --pid=$$ "$word"
		assert_equal "${#lines[@]}" 1
		[[ ! -e $SESSION/lock ]]
	done
}

@test "SIGUSR1 and SIGUSR2 are survived; SIGTERM flushes, logs and unlocks" {
	start_recorder
	local pid
	pid=$(<"$SESSION/lock")
	kill -USR1 "$pid"
	kill -USR2 "$pid"
	perform "$(workload split)" 0.3
	kill -TERM "$pid"
	wait_until is_gone "$pid"
	[[ ! -e $SESSION/lock ]]
	read_ledger "$(<"$SESSION/samples/oprofiled.log")"
	((stored > 200))
	assert_equal "$(samples '' "$(report -l)")" "$stored"
}

@test "SIGHUP opens the log anew" {
	start_recorder
	mv "$SESSION/samples/oprofiled.log" old.log
	kill -HUP "$(<"$SESSION/lock")"
	wait_until test -e "$SESSION/samples/oprofiled.log"
}

@test "whichever process is killed, the other ends and the dump stays" {
	start_recorder
	local victim pids before
	for victim in 0 1; do
		perform "$(workload split)" 0.2
		control --stop
		before=$(report -l)
		pids=("$(<"$SESSION/lock")" "$(worker_pid)")
		kill -KILL "${pids[victim]}"
		wait_until is_gone "${pids[1 - victim]}"
		assert_equal "$(report -l)" "$before"
		control --start --pid="$TARGET"
	done
}

@test "samples reach the disk without a dump" {
	start_recorder
	perform "$(workload split)" 0.2
	wait_until report -l
}

@test "--image keeps only that program, and counts the rest" {
	ln -s "$(workload split)" link
	start_recorder --image="$PWD/link"
	perform "$(workload split)" 0.3
	perform "$(workload threads)" 0.3
	stop_recorder
	((lost > 100 && stored > 100))
	refute_contains "$(report)" threads
}
