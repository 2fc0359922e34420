#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Reports rely on what the recorder noted of a file's contents. It notes only
# a file that has been left alone for two seconds, so these tests wait.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder operf
	cp "$(workload split)" split
	sleep 3
	record ./split 0.2
	[ -s "$SESSION/images/versions" ]
}

teardown() {
	end_recorder
}

@test "a noted file whose symbols are renamed in place gives no wrong name" {
	assert_contains "$(report -lx split)" sixty
	LC_ALL=C sed s/sixty/other/g split >renamed
	cat renamed >./split
	sleep 3
	run -0 report -lx split
	assert_contains "$output" sixty
	refute_contains "$output" other
}

@test "damaged notes cost no name" {
	rm "$SESSION"/images/*.p*
	head -c 262144 /dev/urandom >"$SESSION/images/versions"
	assert_contains "$(report -lx split)" sixty
}
