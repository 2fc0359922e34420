#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Accounts whose settings and rights ClickHouse 18.16 does not have.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154
load ../../lib/common
load ../../lib/fleet

setup_file() {
	fleet_begin
}

teardown_file() {
	clickhouse_end
}

setup() {
	enter_scratch
	new_fleet
}

@test "an account's limit cuts no answer" {
	push_all
	OPROFILE_FLEET_USER=limited assert_sum 'a b c'
}

# The library has neither a cache nor a queue of inserts. That we turn them off
# shows where an account may not.
@test "an account that must use the query cache is refused" {
	push a
	OPROFILE_FLEET_USER=cached assert_refused "out of the account's profile" fleet
	assert_contains "$stderr" use_query_cache
}

@test "an account that may not wait for its inserts can report, but not push" {
	OPROFILE_FLEET_USER=hasty assert_refused "out of the account's profile" push a
	assert_contains "$stderr" wait_for_async_insert
	push a
	OPROFILE_FLEET_USER=hasty assert_sum a
}

@test "a push needs only SELECT and INSERT, and a report only SELECT" {
	for shard in 1 2; do
		URL="$(clickhouse_url $shard)/?database=granted"
		oparchive --create="$URL" --cluster=both
	done
	OPROFILE_FLEET_USER=selects assert_refused 'use an account that has this right' push a
	OPROFILE_FLEET_USER=inserts push_all
	OPROFILE_FLEET_USER=selects assert_sum 'a b c'
}
