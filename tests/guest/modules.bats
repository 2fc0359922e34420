#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The functions of loaded kernel modules are named, with no set-up.
load ../lib/guest

teardown() {
	end_guest_test
}

# The guest's /etc is an overlay, so opening a file there runs that module.
sample_overlay() {
	bash -c 'for ((i = 0; i < 1000; i++)); do : </etc/passwd; done'
	control --dump
	report --symbols | awk '/^ *[0-9]/ && / overlay / { print $NF }' >names
	grep -q ^ovl_ names
}

check_overlay_is_named() {
	start_recorder
	wait_until sample_overlay
	control --shutdown
	assert_equal "$(grep -vxFf functions names)" ''
}

# bats test_tags=on:6_1
@test "a kernel module's functions are named, from the kernel's list and from the kept one" {
	use_recorder module
	grep -F '[overlay]' /proc/kallsyms | awk '{ print $3 }' >functions
	check_overlay_is_named
	control --reset
	RECORDER=perf check_overlay_is_named
}
