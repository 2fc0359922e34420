#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Waits through perf_event, beyond one process tree.
load ../../lib/guest
load ../../lib/stacks
load ../../lib/waits

teardown() {
	if [[ -d cgroups ]]; then
		kill "${SLEEPERS[@]}"
		wait "${SLEEPERS[@]}" || :
		rmdir cgroups/outer/inner cgroups/outer
		echo -pids >cgroups/cgroup.subtree_control
		umount cgroups
	fi
	end_guest_test
}

@test "perf: a long wait after 10,000 short ones gets its own stack" {
	use_collector perf
	check_waits_mix short-long
}

@test "--cgroup records the waits of its members, old and new, and of no stranger" {
	use_collector operf
	mkdir cgroups
	mount -t cgroup2 none cgroups
	echo +pids >cgroups/cgroup.subtree_control
	mkdir -p cgroups/outer/inner
	cp "$(workload waits)" member
	cp member stranger
	cp member napper
	./stranger sleep 600 3>&- &
	SLEEPERS=($!)
	./member sleep 600 3>&- &
	SLEEPERS+=($!)
	./napper nap 10 3>&- &
	SLEEPERS+=($!)
	echo "${SLEEPERS[1]}" >cgroups/outer/inner/cgroup.procs
	echo "${SLEEPERS[2]}" >cgroups/outer/cgroup.procs
	kill -STOP "${SLEEPERS[2]}"
	operf --session-dir="$SESSION" --off-cpu --cgroup=/outer --duration=3s 2>operf.err 3>&- &
	wait_until grep -q 'Profiler started' operf.err
	kill -CONT "${SLEEPERS[2]}"
	wait $!
	read_waits --show-sleepers
	assert_that "$(waited '^member;' blocked) > 2900000" || fail "$(<blocked)"
	assert_that "$(waited "^napper;$MAIN;napper;" blocked) > 200000" || fail "$(<blocked)"
	assert_equal "$(waited '' blocked)" "$(waited '^(member|napper);' blocked)"
}
