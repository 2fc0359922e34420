#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The functions of loaded kernel modules are named, with no set-up.
load ../lib/guest

teardown() {
	end_guest_test
}

# The guest's /etc is an overlay, so opening a file there runs that module.
check_overlay_is_named() {
	record bash -c 'for ((i = 0; i < 10000; i++)); do : </etc/passwd; done'
	local rows name
	rows=$(report -l | awk '/^ *[0-9]/ && / overlay /')
	assert_contains "$rows" ' ovl_'
	while read -r name; do
		grep -q " $name	\[overlay\]" /proc/kallsyms ||
			fail "$name is no function of the module: $rows"
	done < <(awk '{ print $NF }' <<<"$rows" | head -5)
}

@test "module: a kernel module's functions are named" {
	use_recorder module
	check_overlay_is_named
}

@test "perf: a kernel module's functions are named" {
	use_recorder perf
	check_overlay_is_named
}
