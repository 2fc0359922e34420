#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A daemon at the limits that a test can afford; unit/test-limits.c has the others.
# shellcheck disable=SC2016,SC2154
load ../lib/common
load ../lib/recorder
load ../lib/generated
load ../lib/history

setup() {
	use_recorder pid
}

teardown() {
	end_recorder
	remove_maps
}

without_arguments() {
	control --status --format=json | jq -e .ledger.stored_without.arguments
}

@test "samples that find no room for their arguments are stored, and counted" {
	start_recorder
	refute_contains "$(control --status)" 'at a limit'
	perform bash -c 'for ((n = 0; n < 700; n++)); do sleep 60 "$0" & done
		"$1" 100
		kill $(jobs -p)' "$(printf %032000d 0)" "$(workload novelty)"
	control --stop
	local count
	count=$(without_arguments)
	read_session
	assert_that "$count > 0 && $count < $stored"
	control --shutdown
	assert_contains "$(control --status)" "Stored at a limit: $count without their arguments"
}

@test "the names of a running program take at most a quarter of --max-size" {
	start_recorder --max-size=8M
	perform bash -c '"$0" name 0 early run 0 0.3 wait go >pid &' "$(workload generate)"
	wait_until test -s pid
	control --dump
	as_user bash -c 'for ((n = 0; n < 4096; n++)); do
		printf "%x 1 %01000d\n" $((0x30000000 + n)) "$n"
	done >>"/tmp/perf-$(<pid).map"'
	control --dump
	: >go
	assert_within "$(stat -c %s "$SESSION"/images/*.jit) / 1024" 1280 768 'KiB of names'
	assert_contains "$(generated_rows)" early
}
