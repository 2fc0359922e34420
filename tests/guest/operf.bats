#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# operf on more than a process tree.
# shellcheck disable=SC2016,SC2154
load ../lib/guest

teardown() {
	kill "${BUSY[@]}"
	wait "${BUSY[@]}" || :
	rmdir cgroups/outer/inner cgroups/outer
	echo -pids >cgroups/cgroup.subtree_control
	umount cgroups
	assert_quiet_kernel
}

# bats test_tags=on:6_1
@test "--cgroup records those below it and no stranger; --system-wide records both" {
	local cgroups=$BATS_TEST_TMPDIR/cgroups timer=--events=cpu-clock:1000000:0:0:1
	enter_scratch
	mkdir "$cgroups"
	mount -t cgroup2 none "$cgroups"
	# As systemd does. Until then, the kernel gives no cgroup its perf_event state.
	echo +pids >"$cgroups/cgroup.subtree_control"
	mkdir -p "$cgroups/outer/inner"
	cp "$(workload split)" member
	cp "$(workload split)" stranger
	./member 600 3>&- &
	BUSY=($!)
	echo $! >"$cgroups/outer/inner/cgroup.procs"
	./stranger 600 3>&- &
	BUSY+=($!)

	run -0 operf --cgroup=/outer --duration=1s "$timer"
	read_ledger "$output"
	assert_equal "$(samples member "$(opreport)")" "$stored"
	((stored > 0))

	run -0 operf --system-wide --duration=1s "$timer"
	read_ledger "$output"
	run -0 opreport
	(($(samples member "$output") > 0 && $(samples stranger "$output") > 0))

	run -1 as_user operf --system-wide --session-dir=mine
	assert_contains "$output" kernel.perf_event_paranoid=0
}
