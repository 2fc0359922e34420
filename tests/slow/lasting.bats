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
	kill_often "${OP_KILLS:-200}"
	assert_that "$FLUSHING > 0 && $COMPACTING > 0" 'kills in both'
}
