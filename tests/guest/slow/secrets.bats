#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What a system session must not tell a user.
load ../../lib/guest

teardown() {
	end_guest_test
}

@test "a session shows a user no kernel address, and nothing of a closed file" {
	use_collector module
	install -m 700 "$(workload split)" closed
	start_recorder --off-cpu
	./closed 0.2
	stop_recorder
	# With the kernel's file, reports give its addresses, which are no secret.
	mount -t tmpfs hidden /boot
	as_user opreport --session-dir="$SESSION" --details event:TIMER >theirs
	report --format=profile -o saved.profile
	opreport --symbols --show-address saved.profile >saved
	umount /boot
	grep -q ' closed ' theirs
	run -1 grep sixty theirs
	grep -q sixty saved
	grep -q finish_task_switch theirs
	run -1 grep -E -m 3 'ffff[89a-f][0-9a-f]{11}' theirs saved "$SESSION"/samples/*.log

	# The top of an address in the kernel's text, as eight bytes or as a varint.
	LC_ALL=C run -1 grep -rlaP '[\x80-\xfe]\xff{4}[^\x0f\xff]' "$SESSION/samples"
}
