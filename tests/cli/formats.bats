#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What a release stored must open in every later one. tests/formats/N holds a
# session directory, a daemonrc, a saved profile and a fleet (see slow/fleet.bats) of
# format version N; they are never changed.
# shellcheck disable=SC2154
load ../lib/common

setup() {
	enter_scratch
	cp -r "$OP_TOP/tests/formats/1" stored
}

@test "a session of format 1 reports as it did, from its own copy of the program" {
	run -0 --separate-stderr opreport --session-dir=stored --details --merge=cpu --long-filenames
	assert_equal "$output" "$(<stored/details.txt)"
	assert_equal "$stderr" ''
}

@test "a session of format 1 can be added to" {
	run -0 operf --append --session-dir=stored "$(workload split)" 0.2
	read_ledger "$output"
	run -0 opreport --session-dir=stored --symbols --merge=all event:TIMER
	assert_equal "$(samples fifty "$output")" 249
	((stored > 494))
}

@test "a daemonrc of format 1 keeps its meaning" {
	run -0 opcontrol --config=stored/daemonrc --status
	for line in 'Session-dir: /var/tmp/profiles' 'Event 0: page-faults:10' \
		'Separate options: library thread' 'vmlinux file: none' \
		'CPU buffer size: 4096' 'Frequency: 250' 'Collector: perf'; do
		assert_contains "$output" "$line"
	done
}

@test "a saved profile of format 1 reports as it did" {
	run -0 --separate-stderr opreport --details --debug-info --inlines stored/saved.profile
	assert_equal "$(grep -v ^Label: <<<"$output")" "$(<stored/saved-details.txt)"
	assert_contains "$output" $'Label: run=first\nLabel: run=second'
	assert_equal "$stderr" ''
	run -0 --separate-stderr opreport --format=folded --inlines stored/saved.profile session:second
	assert_equal "$output" "$(<stored/saved-folded.txt)"
}
