#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The debug kernel's silence means something only if its checks are still on.
load ../../lib/guest

@test "planted bugs trip lockdep, the atomic-sleep check and KASAN" {
	insmod "$OP_BUILD/faulty/$(uname -r)/faulty.ko"
	run ! assert_quiet_kernel
	assert_contains "$output" 'possible circular locking dependency'
	assert_contains "$output" 'sleeping function called from invalid context'
	assert_contains "$output" 'KASAN: slab-use-after-free'
}
