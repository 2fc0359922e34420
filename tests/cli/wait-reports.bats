#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# How reports show waits and time. Most sessions are written by stack-session.c, and
# last one second.
# shellcheck disable=SC2154,SC2034 # run sets $stderr, and session reads AT
load ../lib/common
load ../lib/classic
load ../lib/debug
load ../lib/written

LIB=3 THREAD=7

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	image prog main parse row_lock commit idle
	image libc.so.6 cond_wait fdatasync poll mutex_lock nanosleep syscall
}

setup() {
	enter_scratch
	cp "$BATS_FILE_TMPDIR"/{prog,libc.so.6} .
	local name
	declare -gA AT=()
	for name in main parse row_lock commit idle; do
		AT[$name]=prog:$(($(file_offset prog $name) + 4))
	done
	for name in cond_wait fdatasync poll mutex_lock nanosleep syscall; do
		AT[$name]=libc.so.6:$(($(file_offset libc.so.6 $name) + 4))
	done
}

# server [SEPARATE [LINE]...]
server() {
	session "${1-$LIB}" '50 1 prog main parse' '2 2 prog main commit' \
		'600000b 1 prog main row_lock cond_wait syscall' \
		'300000b 2 prog main commit fdatasync syscall' \
		'4000p 1 prog main parse' "${@:2}"
}

rows() {
	opreport --no-header "$@" 2>/dev/null | tr -s ' ' | paste -sd '|'
}

@test "a wait is its caller's, and rows rank by running and waiting together" {
	server
	assert_equal "$(rows -l)" '0 0 600000 66.3717 cond_wait row_lock|2 3.8462 300000 33.1858 fdatasync commit|50 96.1538 4000 0.4425 [preempted] parse'
	assert_contains "$(opreport -l)" '0.900 s blocked, 0.004 s preempted'
	assert_equal "$(rows -l unit-mask:preempted)" '4000 100.000 [preempted] parse'
	assert_equal "$(rows -l unit-mask:blocked -i commit)" '300000 100.000 fdatasync commit'
	assert_equal "$(rows)" ' 52 100.000 904000 100.000 prog'
}

@test "stacks are whole, and say where a thread was preempted" {
	server
	assert_equal "$(folded event:OFF_CPU)" 'prog;main;commit;fdatasync;syscall 300000|prog;main;parse;[preempted] 4000|prog;main;row_lock;cond_wait;syscall 600000'
	assert_equal "$(folded -i commit event:OFF_CPU)" 'prog;main;commit;fdatasync;syscall 300000'
	assert_contains "$(folded)" 'prog;main;parse 50000|prog;main;parse;[preempted] 4000'
	assert_contains "$(rows --tree)" '52 100.000 0 0 904000 100.000 0 0 prog main|0 0 0 0 600000 66.3717 0 0 prog row_lock'
	assert_contains "$(rows -c event:OFF_CPU)" '| 600000 100.000 - main|600000 66.3717 cond_wait row_lock|'
}

@test "every tool and format takes running and waiting, even by thread" {
	server $THREAD
	local format view
	for format in text xml json csv folded pprof callgrind speedscope html profile; do
		opreport --format=$format -o out
		opreport --format=$format -o waits event:OFF_CPU
		run -1 cmp -s out waits
	done
	for view in -l -d -c --tree --tree=bottom-up; do
		assert_contains "$(rows $view)" ' 600000 '
	done
	assert_equal "$(rows -l profile:out)" "$(rows -l)"
	assert_contains "$(opannotate -a)" 600000
	opgprof prog
	opgprof -o waits.gmon prog event:OFF_CPU
	run -1 cmp -s gmon.out waits.gmon
	oparchive -o archive
	assert_equal "$(rows -l archive:archive)" "$(rows -l)"
	assert_equal "$(opreport -l --format=json | jq -c '[.waits.blocked_us, .rows[1].waits_in]')" \
		'[900000,"fdatasync"]'
}

@test "waits without stacks keep their time" {
	session $LIB '7000b! 1 prog syscall' '100b 1 prog main commit fdatasync'
	assert_equal "$(rows -l)" '7000 98.5915 - libc.so.6 syscall|100 1.4085 fdatasync prog commit'
	assert_contains "$(rows --tree)" '7000 98.5915'
}

@test "a thread that only sleeps is folded away, unless it is asked for" {
	server $LIB '1000000b 3 prog idle poll syscall'
	local view
	for view in -l --tree --format=folded -lX; do
		run -0 --separate-stderr opreport $view
		[[ $output != *idle* ]]
		assert_contains "$stderr" 'folded away 1 thread that only slept, for 1.0 s'
		assert_contains "$(opreport $view --show-sleepers)" idle
	done
	assert_contains "$(rows -l tid:1,3)" 'poll idle'
	assert_contains "$(rows -l -i idle)" 'poll idle'
	session $LIB '1000000b 3 prog idle poll syscall'
	assert_equal "$(rows -l)" '1000000 100.000 poll idle'
}

@test "one that is stuck, sleeps for a time, ends early or works is no sleeper" {
	server $LIB '1000000b 3 prog idle mutex_lock' '1000000b 4 prog idle nanosleep' \
		'800000b 5 prog idle poll' '970000b 6 prog idle poll' '30 6 prog idle'
	assert_contains "$(rows -l event:OFF_CPU)" '3770000 '
}

@test "one that was started to wait for a condition is no sleeper" {
	server $LIB '1000000b 3 prog idle cond_wait syscall'
	assert_contains "$(rows -l)" 'cond_wait idle'
}

@test "a long queue is not folded away, though each in it hardly works" {
	local tid queue=()
	for tid in {10..49}; do
		queue+=("995000b $tid prog main row_lock poll" "5 $tid prog main parse")
	done
	server $LIB '1000000b 3 prog idle poll syscall' "${queue[@]}"
	assert_contains "$(rows -l event:OFF_CPU)" '40400000 '
	assert_contains "$(opreport -l 2>&1)" 'folded away 1 thread'
}

@test "--seconds gives time, whatever the rates" {
	session $LIB '3 1 prog main parse' '3s 1 prog main parse' '1s 1 prog main commit'
	assert_equal "$(rows -l --seconds)" '0.010500 80.7692 parse|0.002500 19.2308 commit'
	assert_equal "$(rows --seconds)" ' 0.013000 100.000 prog'
	assert_equal "$(folded --seconds)" 'prog;main;commit 2500|prog;main;parse 10500'
	assert_equal "$(opreport --tree --seconds --format=json | jq '.rows[0].counts[0].total_seconds')" 0.013
	assert_contains "$(opreport -l --seconds --format=csv)" ',0.0105,'
}

@test "--seconds refuses an event that has no time" {
	"$OP_BUILD/tests/cli/page-session" faults <<<'/client 20 20 client FAULTS 3 7 main;touch'
	run -1 opreport --seconds --session-dir=. session:faults
	assert_contains "$output" 'FAULTS stand for no known time'
}

@test "a stack cut at the greatest depth is not told to go deeper" {
	session $LIB "1 1 prog cut:1 $(printf 'parse %.0s' {1..1024})"
	run -0 --separate-stderr opreport --format=folded
	assert_contains "$stderr" 'no greater depth can be recorded'
}

@test "a program that mostly does not run is told of --off-cpu" {
	operf sleep 1
	run --separate-stderr opreport
	assert_contains "$stderr" 'mostly not running'
	assert_contains "$stderr" --off-cpu
}

@test "a difference within one session gives that session's warning once" {
	operf perl -e '1 while (times)[0] < 0.05; sleep 2'
	run -0 --separate-stderr opreport -l '{' session:current '}' '{' session:current '}'
	[[ $(grep -c 'mostly not running' <<<"$stderr") == 1 ]] || fail "$stderr"
}

@test "a busy program is not, though its parent and a helper wait and it is starved" {
	local cpu rival
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	timeout 10 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
	rival=$!
	operf sh -c "sleep 1 & timeout 1.2 nice -n 8 taskset -c $cpu sh -c 'while :; do :; done'; wait"
	kill $rival
	run -0 --separate-stderr opreport
	[[ $stderr != *'not running'* ]]
}

@test "a thread that is a sleeper on one side only is no change" {
	server $LIB
	mv oprofile_data none
	server $LIB '1000000b 3 prog idle poll syscall'
	mv oprofile_data asleep
	server $LIB '970000b 3 prog idle poll syscall' '30 3 prog parse'
	run -0 --separate-stderr opreport --absolute '{' asleep '}' '{' oprofile_data '}'
	[[ $output =~ \ 1s\ +970ms\ [^$'\n']*\ idle ]]
	run -0 --separate-stderr opreport --fail-if-slower=5 '{' none '}' '{' asleep '}'
	refute_contains "$output" idle
}
