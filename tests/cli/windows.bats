#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# since: and until: over several nights. Each hour has its own power of two, so a
# total tells which hours were taken.
load ../lib/common
load ../lib/classic
load ../lib/debug
load ../lib/written

# hours TIME...: a session with a span of an hour at each, in UTC.
hours() {
	local start count=0
	mkdir oprofile_data
	printf '%s\n' "$@" | date -u -f - +%s | while read -r start; do
		echo "span ${start}000 $((start + 3600))000"
		echo "$((1 << count++)) 1 ../prog ../prog:$MAIN"
	done | env -C oprofile_data "$OP_BUILD/tests/cli/stack-session" 3
}

setup() {
	enter_scratch
	image prog main
	MAIN=$(file_offset prog main)
	export TZ=CET-1CEST,M3.5.0,M10.5.0/3
}

total() {
	samples '' "$(opreport "$@" 2>/dev/null)"
}

@test "three last night against the night before, when the clocks went forward" {
	hours 2026-03-27T22:00 2026-03-27T23:00 2026-03-28T01:00 2026-03-28T02:00 \
		2026-03-28T22:00 2026-03-28T23:00 2026-03-29T00:00 2026-03-29T01:00 2026-03-29T02:00
	assert_equal "$(total since:03:00 until:04:00)" 128
	assert_equal "$(total since:2026-03-28T03:00 until:04:00)" 8
	assert_equal "$(total since:03:00 until:2026-03-28T04:00)" 8
	assert_equal "$(total since:23:00 until:01:00)" $((16 + 32))
	assert_equal "$(total since:23:00 until:2026-03-28T01:00)" $((1 + 2))
	assert_equal "$(total since:2026-03-28 until:2026-03-29)" $((2 + 4 + 8 + 16))
	assert_equal "$(TZ=UTC8 total since:03:00+02:00 until:02:00Z)" 128
	# That night had no 02:45.
	assert_equal "$(total since:02:45 until:04:00)" 128

	local sides=('{' since:2026-03-28T03:00 until:04:00 '}' '{' since:03:00 until:04:00 '}')
	run -0 opreport -l "${sides[@]}"
	assert_contains "$output" 'Baseline: Covers 2026-03-28T03:00:00.000+01:00 to 2026-03-28T04:00:00.000+01:00'
	assert_contains "$output" $'\nCovers 2026-03-29T03:00:00.000+02:00 to 2026-03-29T04:00:00.000+02:00'
	run -0 opreport --absolute "${sides[@]}"
	assert_contains "$output" 'Covers 2026-03-28T03:00'
}

@test "a time that the clocks showed twice is the first, whatever else is asked" {
	hours 2026-10-24T23:00 2026-10-25T00:00 2026-10-25T01:00 2026-10-25T02:00
	assert_equal "$(total until:02:00)" 1
	assert_equal "$(total since:2026-01-01 until:2026-10-25T02:00)" 1
	assert_equal "$(total since:02:00 until:03:00)" $((2 + 4))
	assert_equal "$(total since:02:00+01:00 until:03:00)" 4
}

@test "times of day far outside a short recording are of its own day" {
	hours 2026-01-10T14:00 2026-01-10T15:00
	assert_equal "$(total since:00:00)" 3
	assert_equal "$(total since:01:00 until:16:00)" 1
	assert_equal "$(TZ=UTC12 total until:23:00)" 3
	assert_equal "$(TZ=UTC12 total since:03:00 until:23:00)" 2
	assert_equal "$(TZ=UTC12 total since:23:00)" 3
	run -1 opreport since:18:00
	run -1 opreport until:14:00
	run -1 opreport since:16:30 until:15:30
	assert_contains "$output" 'exchange them'
}

@test "a time may be as date(1) prints it" {
	hours 2026-01-10T01:00 2026-01-10T02:00
	local form time
	for form in -Ins --rfc-3339=ns '+%F %T %Z' +@%s +@%s.%N; do
		assert_equal "$(total "since:$(date -u -d 2026-01-10T02:00 "$form")")" 2
	done
	for time in 03:00+25:00 @ @-1 @1x @99999999999999999999; do
		run -1 opreport "since:$time"
		assert_contains "$output" 'neither a time nor a mark'
	done
}

@test "every tool takes a window, and says what it covers" {
	hours 2026-01-10T01:00 2026-01-10T02:00
	local tool
	for tool in opreport 'opreport -n' 'opreport --format=csv' 'opannotate -a' \
		'opannotate -a --format=json' 'opgprof prog' 'oparchive -o kept'; do
		# shellcheck disable=SC2086 # several words
		run -0 $tool since:03:10
		assert_contains "$output" 'Covers 2026-01-10T03:00:00.000+01:00 to 2026-01-10T04:00'
	done
	assert_equal "$(total archive:kept)" 2
}

@test "a window within a long span is told the bounds that would work" {
	hours 2026-01-10T01:00 2026-01-10T02:00 2026-01-10T03:00
	run -1 opreport since:03:00 until:03:10
	[[ $output =~ widen\ it\ to\ (since:[^ ]+)\ (until:[^ ]+) ]] || fail "$output"
	assert_equal "$(total "${BASH_REMATCH[@]:1}")" 2
}

@test "a mistyped saved profile is named as the fault" {
	hours 2026-01-10T01:00
	local option
	for option in -l --absolute; do
		run -1 opreport "$option" '{' typo.profile prog '}' '{' '}'
		assert_contains "$output" 'cannot open typo.profile: No such file'
	done
	rm -r oprofile_data/samples
	run -1 opreport -l '{' typo.prof '}' '{' '}'
	assert_contains "$output" 'there is no file typo.prof'
}
