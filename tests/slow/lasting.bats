#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The daemon over many deaths. OP_KILLS says how many.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/history

setup() {
	use_recorder pid
}

teardown() {
	end_jobs
	end_recorder
}

@test "many kills, in flushes and compactions too, lose nothing that was dumped" {
	local kills=${OP_KILLS:-200}
	kill_often "$kills"
	assert_that "$(deaths_in flush) >= $kills / 4" 'kills in flushes'
	assert_that "$(deaths_in merge) >= $kills / 10 && $(deaths_in publish) >= $kills / 10" \
		'kills in compactions'
}
