#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Generated code is named from perf maps and jitdumps, and never wrongly.
# shellcheck disable=SC2016,SC2154
load ../lib/common
load ../lib/recorder
load ../lib/generated

setup() {
	use_recorder operf
	generate=$(workload generate)
}

teardown() {
	end_recorder
	remove_maps
}

@test "a jitdump's times tell reused and moved code apart" {
	check_jitdump_reuse_and_move
}

@test "a map written at exit, in a container that is gone" {
	check_map_at_exit_in_container
}

@test "generated code has no name from before an exec" {
	check_exec_starts_anew
}

@test "names that are read before an exec is known still go to the new program" {
	use_recorder pid
	# So seldom that the new program has no sample before it waits.
	start_recorder --frequency=50
	perform bash -c '"$0" "$@" >pid &' "$generate" name 0 before run 0 0.3 \
		exec name 1 after wait go as a run 0 0.2 as b run 1 0.2 wait .
	wait_until test -s pid
	control --dump
	: >go
	wait_until awk 'END { exit NR < 2 }' pid
	stop_recorder
	assert_run a 'symbols)'
	assert_run b after
}

@test "a growing map names a reused address by when its lines came" {
	record "$generate" name 0 old as a run 0 1 name 0 new as b run 0 1
	assert_run a old 50
	assert_run b new 50
}

@test "a reused address has no name if the map tells no order in time" {
	record "$generate" late name 0 old name 0 new name 1 kept as a run 0 0.2 as b run 1 0.2
	assert_run a 'symbols)'
	assert_run b kept
}

@test "a map written after the last flush names the samples before it" {
	use_recorder pid
	start_recorder
	perform bash -c '"$0" late name 0 tardy run 0 0.3 wait go >pid &' "$generate"
	wait_until test -s pid
	control --dump
	assert_part 'symbols)' 100 0 "$(generated_rows)"
	: >go
	named() { generated_rows | grep -q tardy; }
	wait_until named
	assert_part tardy 100 0 "$(generated_rows)"
}

@test "an idle recorder stops looking, and still meets a later runtime" {
	use_recorder pid
	start_recorder
	wakeups() { awk '/^voluntary/ { print $2 }' "/proc/$(worker_pid)/status"; }
	sleeps() {
		local before
		before=$(wakeups)
		sleep 0.8
		(($(wakeups) == before))
	}
	wait_until sleeps
	perform "$generate" dump name 0 brief run 0 0.6
	stop_recorder
	assert_part brief 85 15 "$(generated_rows)"
}

@test "a map left by an earlier process is not used, though it is added to" {
	record sh -c 'echo 20000000 40 stale >/tmp/perf-$$.map
		touch -d yesterday /tmp/perf-$$.map; exec "$0" "$@"' \
		"$generate" as a run 0 0.5 name 1 fresh as b run 1 0.5
	assert_run a 'symbols)'
	assert_run b fresh 80
}

@test "a map that is a link, a pipe or another user's is not read" {
	echo '20000000 40 planted' >planted
	touch -d tomorrow planted
	for plant in 'ln -s "$PWD/planted"' mkfifo 'install -p -o 1 planted'; do
		operf --session-dir="$SESSION" sh -c "$plant"' /tmp/perf-$$.map &&
			exec "$0" run 0 0.2' "$generate"
		assert_part 'symbols)' 100 0 "$(generated_rows)"
		remove_maps
	done
}

@test "code without names is one row for each process, with advice" {
	record sh -c '"$0" run 0 0.1 run 1 0.1 wait . ; "$0" run 0 0.2 wait .' "$generate"
	rows=$(generated_rows)
	assert_equal "$(wc -l <<<"$rows")" 2
	while read -r pid; do
		assert_contains "$rows" "anon (tgid:$pid generate)"
	done <job.out
	assert_contains "$(<report.err)" 'write /tmp/perf-PID.map or a jitdump'
}

@test "the names are the owner's alone, and go into an archive" {
	operf --session-dir="$SESSION" "$generate" name 0 secret run 0 0.2
	remove_maps
	run -0 as_user opreport -l --session-dir="$SESSION"
	refute_contains "$output" secret
	assert_contains "$output" "as the session's owner"

	oparchive --session-dir="$SESSION" -o archive
	rm -r "$SESSION"
	assert_contains "$(opreport -l archive:archive)" secret
	assert_equal "$(find archive -name '*.jit' -printf %m)" 600
}

@test "damaged names cost a warning, and are not used" {
	record "$generate" name 0 sound run 0 0.2
	sed -i s/sound/wrong/ "$SESSION"/images/*.jit
	assert_part 'symbols)' 100 0 "$(generated_rows)"
	assert_contains "$(<report.err)" 'the names are damaged'
}
