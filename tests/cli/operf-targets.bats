#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# operf on processes that run already: what it records, and how it ends.
# shellcheck disable=SC2016,SC2154
load ../lib/common
load ../lib/nginx

setup() {
	enter_scratch
	STARTED=()
}

teardown() {
	kill "${STARTED[@]}" ${NGINX:+"$NGINX"} 2>/dev/null || :
}

# background COMMAND...: $! is its pid.
background() {
	"$@" 3>&- &
	STARTED+=($!)
}

# attach COMMAND...: until it records. Sets OPERF.
attach() {
	background "$@" 2>err
	OPERF=$!
	wait_until grep -q 'Profiler started' err
}

# Waits for its end, and checks that the session holds what its last line says.
finish() {
	wait "$OPERF" || fail "$(<err)"
	read_ledger "$(tail -n 1 err)"
	assert_equal "$(samples '' "$(opreport)")" "$stored"
}

@test "--pid of a pre-forked server shows its workers, and no stranger" {
	local worker sum=0 count
	start_nginx
	background "$(workload split)" 60
	attach operf --pid "$NGINX"
	assert_contains "$(<err)" "operf: Press Ctl-c or 'kill -SIGINT $OPERF' to stop profiling"
	load_nginx 24
	kill -INT "$OPERF"
	finish
	for worker in $(pgrep -P "$NGINX"); do
		count=$(samples '' "$(opreport "tgid:$worker")")
		((count > 10)) || fail "worker $worker has $count samples"
		sum=$((sum + count))
	done
	note "the workers have $sum of $stored samples"
	assert_within "$sum" "$stored" 2
	refute_contains "$(opreport -l)" sixty
}

@test "--pid names the vDSO, which the process has mapped already" {
	mkfifo go
	background sh -c 'read -r _ <go; exec "$0" vdso 0.3' "$(workload stacks)"
	attach operf --pid $!
	echo >go
	finish
	assert_contains "$(opreport -l 'lib-image:*vdso*')" clock_getres
}

@test "--pid follows an orphan to come, and ends with the last of the tree" {
	mkfifo go
	background sh -c 'read -r _ <go; "$0" 0.6 &' "$(workload split)"
	attach operf --pid $!
	echo >go
	finish
	assert_within "$stored" 600 120
	assert_share sixty 60 15 "$(opreport -l)"
}

@test "--duration ends the recording, and a command runs on and gets its signals" {
	attach operf --duration=200ms sh -c 'trap "exit 7" TERM; : >ready; while :; do sleep 0.1; done'
	wait_until grep -q 'Profiling done' err
	wait_until test -e ready
	kill -TERM "$OPERF"
	wait "$OPERF" || status=$?
	assert_equal "$status" 7

	background "$(workload split)" 60
	attach operf --pid $! --duration=0.005m
	finish
	assert_that "$stored > 0 && $stored < 3000"
}

@test "signals reach the command after the worker has died" {
	attach operf sh -c 'trap "exit 7" TERM; : >ready; while :; do sleep 0.1; done'
	wait_until test -e ready
	kill -KILL "$(pgrep -x -P "$OPERF" operf)"
	wait_until grep -q 'worker process died' err
	kill -TERM "$OPERF"
	wait "$OPERF" || status=$?
	assert_equal "$status" 7
}

@test "Ctrl-C, twice and at any moment, leaves a whole session" {
	local delay
	background "$(workload split)" 60
	local target=$!
	operf "$(workload split)" 0.1
	for delay in 0 0.005 0.01 0.02 0.05 0.2; do
		background env --default-signal=INT operf --append --pid "$target" 2>err
		# Until then, it is a shell's job and ignores the signal.
		wait_until test "/proc/$!/exe" -ef "$(command -v operf)"
		sleep "$delay"
		kill -INT $! $! || :
		wait $! || [[ ! -s err ]] || assert_contains "$(<err)" 'interrupted before'
		run -0 --separate-stderr opreport -l
		assert_contains "$output" sixty
		refute_contains "$stderr" damaged
	done
}

@test "a start that fails is one message, and displaces no session" {
	local before words
	operf "$(workload split)" 0.1
	before=$(opreport -l)
	for words in --pid=2147483647 --pid=0 --pid=1x "--pid=$$ true" "--pid=$$ --duration=0" \
		"--pid=$$ --duration=5x" "--pid=$$ --duration=-1" "--pid=$$ --events=page-fualts" \
		"--pid=$$ --events=" --cgroup=/no/such/group; do
		# shellcheck disable=SC2086
		run -1 operf $words
		assert_equal "${#lines[@]}" 1
		assert_contains "$output" '; '
	done
	assert_equal "$(opreport -l)" "$before"
	[[ ! -e oprofile_data/samples/previous ]]
}

@test "with too few open files, what fits is recorded and the limit is named" {
	mkfifo go
	background sh -c 'for i in $(seq 40); do (read -r _ <go) & done; : >ready; exec "$0" 60' "$(workload split)"
	local target=$!
	wait_until test -e ready
	mapfile -t -O "${#STARTED[@]}" STARTED < <(pgrep -P "$target")
	run -0 prlimit --nofile=$((64 + 8 * $(nproc --all))) operf --pid "$target" --duration=500ms
	assert_contains "$output" "of 41 threads unsampled"
	assert_contains "$output" 'ulimit -Hn'
	assert_contains "$(opreport -l)" sixty
}

@test "with little locked memory, the buffers shrink and the limit is named" {
	run -0 as_user prlimit --memlock=$((131072 * $(nproc --all))) operf --frequency=10000 "$(workload split)" 0.2
	assert_contains "$output" 'ulimit -l'
	assert_share sixty 60 15 "$(opreport -l)"
}
