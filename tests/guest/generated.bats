# SPDX-License-Identifier: GPL-2.0-or-later
# The module's samples of generated code are named.
load ../lib/guest
load ../lib/generated

setup() {
	use_collector module
}

teardown() {
	end_guest_test
}

# bats test_tags=on:6_1
@test "module: a jitdump's times tell reused and moved code apart" {
	check_jitdump_reuse_and_move
}

# bats test_tags=on:6_12
@test "module: a map written at exit, in a container that is gone" {
	check_map_at_exit_in_container
}

# bats test_tags=on:6_12
@test "module: generated code has no name from before an exec" {
	check_exec_starts_anew
}
