#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Files that change, recorded system-wide by each collector.
load ../lib/guest
load ../lib/changing

teardown() {
	end_guest_test
}

check_all() {
	write_changes
	write_mount_changes
	# perf_event needs a file while it is mapped, and an emulated flush is long.
	[[ $RECORDER == module ]] || sed -Ei 's/ 0\.([35])\b/ 1.\1/g' changes
	# Either collector must see moved text while its process lives.
	sed -i 's/ 0\.4 / 1.4 /' changes
	record sh changes
	check_changes
	check_mount_changes
}

# bats test_tags=on:6_1
@test "module: files that change and text that moves keep their names" {
	use_collector module
	check_all
}

# bats test_tags=on:6_12
@test "perf: files that change and text that moves keep their names" {
	use_collector perf
	check_all
}
