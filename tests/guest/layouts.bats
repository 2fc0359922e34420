#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module's offsets, in programs that are linked in many ways.
load ../lib/guest
load ../lib/placed
load ../lib/layouts

teardown() {
	end_guest_test
}

# bats test_tags=on:6_1
@test "module: every layout has its functions' names" {
	use_collector module
	check_layouts
}
