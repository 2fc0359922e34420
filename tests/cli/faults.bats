#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The daemon when it is killed, when the disk is full, and in races.
# shellcheck disable=SC2154,SC2030,SC2031
load ../lib/common
load ../lib/recorder
load ../lib/history

setup() {
	use_recorder pid
}

teardown() {
	end_jobs
	[[ ! -v DISK ]] || control --shutdown || :
	end_recorder
	[[ ! -v DISK ]] || kill "$DISK"
}

# Puts the session on 8 MiB of its own, which only as_user and report can see.
use_small_disk() {
	mkdir disk
	unshare --mount sh -c 'mount -t tmpfs -o size=8m small disk && : >mounted && exec sleep 600' 3>&- &
	DISK=$! SESSION=$PWD/disk/session
	wait_until test -e mounted
	AS_USER=(nsenter --target "$DISK" --mount --wdns="$PWD" "${AS_USER[@]}")
	# shellcheck disable=SC2317
	report() { as_user opreport --session-dir="$SESSION" "$@"; }
}

fill_disk() {
	run -1 as_user dd if=/dev/zero of=disk/filler bs=4k oflag=append conv=notrunc
}

log_has() {
	as_user grep -q "$1" "$SESSION/samples/oprofiled.log"
}

@test "kills at random moments lose nothing that was dumped" {
	kill_often 6
}

@test "a reader's lock on the file that a killed daemon left refuses no start" {
	start_recorder
	kill_daemon broker
	exec {reader}<"$SESSION/lock"
	flock -w 60 "$reader"
	control --start --pid="$TARGET" {reader}<&-
	assert_contains "$(control --status)" "Daemon running: pid $(<"$SESSION/lock")"
}

@test "on a full disk the daemon says so, keeps what it had, counts what it drops, and resumes" {
	use_small_disk
	start_recorder --callgraph=8
	perform "$(workload split)" 0.2
	control --dump
	read_session
	had=$stored

	fill_disk
	for _ in 1 2; do
		perform "$(workload threads)" 0.2
		run -1 control --dump
		assert_contains "$output" 'No space left on device; free some space'
		fill_disk
	done
	log_has 'samples are being lost.*No space left'
	assert_contains "$(control --status)" 'Warning: samples are being lost'
	read_session
	assert_equal "$stored" "$had"
	assert_that "$unwritten > 200"
	assert_contains "$(report 2>&1)" 'write failure'

	as_user rm disk/filler
	perform "$(workload split)" 0.2
	wait_until log_has 'samples are stored again'
	refute_contains "$(control --status)" 'being lost'
	control --dump
	read_session
	assert_that "$stored > $had + 100"
	assert_equal "$(report --format=folded 2>/dev/null | awk '{ sum += $NF } END { print sum }')" "$stored"
}

@test "on a full disk the daemon can be ended and started, and --reset makes room" {
	use_small_disk
	start_recorder
	perform "$(workload split)" 0.1
	control --dump
	fill_disk
	perform "$(workload split)" 0.1
	run -1 control --shutdown
	assert_contains "$output" 'No space left'
	read_session
	assert_that "$unwritten > 50"

	wait_until as_user test ! -e "$SESSION/lock"
	fill_disk
	control --start --pid="$TARGET"
	# There is room again if that start removed the copy of an image whose samples were lost.
	run control --shutdown
	((status == 0)) || assert_contains "$output" 'No space left'
	wait_until as_user test ! -e "$SESSION/lock"
	fill_disk
	control --reset
	control --start --pid="$TARGET"
	perform "$(workload split)" 0.1
	control --dump
}

# Each line of "reports" is the aged samples of one. Once "emptied" exists, the
# session may have just begun, and have no samples. Nothing else may go wrong.
report_until_done() {
	until [[ -e finished ]]; do
		if read_session 2>"failure"; then
			echo "$aged" >>reports
		else
			[[ -e emptied ]] &&
				grep -Eq 'No sample found.*(none has been taken|has been dumped yet|written none yet)' \
					"failure" || fail "$(<"failure")" || return
		fi
	done
}

# Dumps until the reader has made a report that began after this call, or has died.
dump_past_a_report() {
	local enough=$(($(wc -l <reports) + 2))
	while (($(wc -l <reports) < enough)); do
		kill -0 "$(<reader.pid)"
		control --dump
	done
}

@test "reports during flushes, compaction, --save and --reset never fail or count twice" {
	add_history $((4 * DAY)) 720 50
	raw=("$SESSION"/samples/current/aged*/*)
	start_target
	in_target "$(workload novelty)" 1000000
	: >reports
	report_until_done 3>&- &
	echo $! >reader.pid
	control --start --pid="$TARGET" --callgraph=8
	# Compaction deletes the files that it has merged. A pattern for none is one word.
	for ((deadline = SECONDS + 60; SECONDS < deadline; )); do
		dump_past_a_report
		left=("$SESSION"/samples/current/aged*/*)
		((${#left[@]} > 1)) || break
	done
	assert_that "${#raw[@]} > 100 && ${#left[@]} == 1" compacted
	assert_equal "$(sort -u reports)" "$AGED"

	touch emptied
	for round in {1..4}; do
		if ((round % 2)); then control --save="s$round"; else control --reset; fi
		dump_past_a_report
	done
	touch finished
	wait "$(<reader.pid)"
	rm reader.pid
	assert_equal "$(uniq reports | xargs)" "$AGED 0"
	read_session session:s1
	assert_equal "$aged" "$AGED"
	note "$(wc -l <reports) reports"
}

@test "of several starts at once, all succeed and one daemon results" {
	start_target
	for start in 1 2 3 4; do
		control --start --pid="$TARGET" >"start$start" 2>&1 &
		starts+=($!)
	done
	for start in "${starts[@]}"; do wait "$start" || fail "$(cat start?)"; done
	assert_equal "$(cat start? | grep -c 'Daemon started')" 1
	assert_equal "$(cat start? | grep -c 'Profiler running')" 4
	assert_equal "$(grep -c 'started, pid' "$SESSION/samples/oprofiled.log")" 1
	assert_contains "$(control --status)" "Daemon running: pid $(<"$SESSION/lock")"
}
