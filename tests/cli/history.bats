#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The daemon compacts old samples, and holds to --max-size and --max-age.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/history

setup() {
	use_recorder pid
	LOG=$SESSION/samples/oprofiled.log
}

teardown() {
	end_recorder
}

is_below_kib() {
	(($(kib_used) < $1))
}

has_expired() {
	read_session && ((expired >= $1))
}

has_fewer_files() {
	(($(find "$SESSION/samples/current" -type f | wc -l) < $1))
}

@test "old samples are compacted in the background, and every count stays" {
	add_history $((3 * DAY)) 240 20
	files=$(find "$SESSION/samples/current" -type f | wc -l)
	start_recorder
	wait_until has_fewer_files $((files / 2))
	perform "$(workload split)" 0.2
	control --dump
	read_session
	assert_equal "$aged:$expired" "$AGED:0"
	assert_that "$stored > $AGED + 100"
}

@test "--max-age drops only what is older, even while sampling is off" {
	add_history $((9 * DAY)) 60 10
	add_history $((2 * DAY)) 60 7
	start_target
	control --start-daemon --pid="$TARGET" --max-age=1w
	wait_until has_expired 600
	assert_equal "$aged:$expired" 420:600
	assert_contains "$(report 2>&1)" 'have expired'
	assert_contains "$(<"$LOG")" 'the oldest 600 samples have expired'
}

@test "--max-size drops the oldest first" {
	add_history $((3 * DAY)) 720 800
	add_history "$DAY" 60 300
	assert_that "$(kib_used) > 2500"
	start_recorder --max-size=2M
	wait_until is_below_kib 2048
	control --shutdown
	read_session
	assert_equal $((aged + expired)) "$AGED"
	assert_that "$aged > $AGED / 8" 'what stays'
	assert_equal "$(samples '' "$(report since:27h)")" $((60 * 300))
	run -1 report until:71h
}

@test "saved sessions and their copies stay, and the daemon says that they exceed the limit" {
	cp "$(workload split)" gone
	add_history $((3 * DAY)) 30 10
	start_recorder
	perform ./gone 0.2
	control --save=kept
	control --shutdown
	control --reset
	rm gone
	head -c 1200K /dev/urandom >"$SESSION/samples/kept/ballast"
	before=$(report -l session:kept)
	assert_contains "$before" sixty

	add_history $((3 * DAY)) 30 10
	control --start --pid="$TARGET" --max-size=1M --max-age=1d
	wait_until grep -q expired "$LOG"
	said='saved sessions alone take'
	assert_contains "$(<"$LOG")" "$said"
	assert_contains "$(control --status)" "Warning: $said"
	perform "$(workload split)" 0.1
	assert_contains "$(control --save=more 2>&1)" 'more than the 1.0 MiB of --max-size'
	assert_equal "$(report -l session:kept)" "$before"
	assert_contains "$(report session:more)" split
}

@test "the daemon says when what it cannot drop exceeds the limit" {
	as_user mkdir -p "$SESSION/images"
	head -c 1200K /dev/urandom >"$SESSION/images/ballast.symbols"
	start_recorder --max-size=1M
	wait_until grep -q 'cannot be dropped' "$LOG"
	assert_contains "$(control --status)" 'where --max-size leaves 1.0 MiB'
}

@test "a long log begins anew" {
	start_recorder
	yes 'an old line' | head -c 300000 >>"$LOG"
	control --stop
	assert_contains "$(<"$LOG")" 'sampling stopped'
	assert_equal "$(grep -c 'an old line' "$LOG" "$LOG.old" | cut -d: -f2 | xargs)" '0 25000'
}
