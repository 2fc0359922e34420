#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What opreport says of samples that it cannot show: lost, absent or private.
# shellcheck disable=SC2154 # run sets $stderr; read_ledger sets the counts
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
}

teardown() {
	end_recorder
}

# A second user without privilege.
as_stranger() {
	setpriv --reuid=65533 --regid=65533 --clear-groups "$@"
}

# Fails if the daemon's own flush comes first.
says_dump_is_due() {
	control --reset
	perform "$(workload split)" 0.2
	[[ $(report 2>&1) == *'nothing has been dumped yet; run opcontrol --dump' ]]
}

@test "a session with losses is reported with a warning, and one without is not" {
	start_recorder --cpu-buffer-size=64
	kill -STOP "$(worker_pid)"
	perform "$(workload split)" 1
	kill -CONT "$(worker_pid)"
	stop_recorder
	((lost > 0))
	run -0 --separate-stderr report
	assert_contains "$stderr" 'WARNING: session current lost'
	assert_contains "$stderr" "taken $taken, stored $stored, lost $lost"
	assert_contains "$stderr" 'a lower --frequency, or with opcontrol and a larger --cpu-buffer-size'
	refute_contains "$output" WARNING

	control --shutdown
	as_user operf --session-dir="$SESSION" "$(workload split)" 0.1
	run -0 report
	refute_contains "$output" lost
}

@test "an empty report tells never started from not dumped yet" {
	start_target
	control --start-daemon --pid="$TARGET"
	run -1 report
	assert_contains "$output" 'never started'
	assert_contains "$output" 'opcontrol --start'
	kill -STOP "$TARGET"
	control --start
	run -1 report
	kill -CONT "$TARGET"
	assert_contains "$output" 'none has been taken yet'
	wait_until says_dump_is_due
}

@test "an empty report points to ./oprofile_data" {
	as_user operf "$(workload split)" 0.1
	run -1 report
	assert_contains "$output" 'use --session-dir=./oprofile_data'
}

@test "an empty report points to the directory in the user's daemonrc" {
	as_user mkdir home oprofile_data
	as_user env HOME="$PWD/home" opcontrol --session-dir="$PWD/my data"
	as_user operf --session-dir='my data' "$(workload split)" 0.1
	run -1 as_user env HOME="$PWD/home" opreport
	assert_contains "$output" "use --session-dir='$PWD/my data'"
}

@test "--private closes earlier sessions at once, and --no-private opens them" {
	((EUID == 0)) || skip 'it takes root to be two users'
	umask 022
	record "$(workload split)" 0.1
	control --shutdown
	control --save=old
	run -0 as_stranger opreport --session-dir="$SESSION" session:old
	control --private
	run -1 as_stranger opreport --session-dir="$SESSION" session:old
	assert_contains "$output" 'Permission denied; run as the user who recorded it'
	assert_equal "$(as_stranger find "$SESSION" -mindepth 2 2>/dev/null)" ''
	run -0 as_user opreport --session-dir="$SESSION" session:old
	control --no-private
	run -0 as_stranger opreport --session-dir="$SESSION" session:old
}

@test "PRIVATE=1 in daemonrc closes the session that the daemon adds to" {
	umask 022
	record "$(workload split)" 0.1
	control --shutdown
	as_user sh -c 'echo PRIVATE=1 >daemonrc'
	control --start --pid="$TARGET"
	assert_equal "$(stat -c %a "$SESSION"/{samples,images})" $'700\n700'
}
