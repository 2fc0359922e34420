#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ocount with software events, which every machine has.
# shellcheck disable=SC2016,SC2154
load ../lib/common

setup() {
	enter_scratch
	pages=$(workload touch-pages)
}

teardown() {
	: >gate
}

# total PREFIX FILE: the sum of the counts in the brief rows that begin so.
total() {
	awk -F, -v prefix="$1," 'index($0, prefix) == 1 { sum += $(NF - 1) } END { print sum + 0 }' "$2"
}

# start_gated [WRAPPER...]: sets pid, and tid to the second thread.
start_gated() {
	"$@" "$pages" 1000 gate >tid 3>&- &
	pid=$!
	wait_until test -s tid
	tid=$(<tid)
}

# count_gated OPTION...: ocount ends by itself, with its target.
count_gated() {
	ocount -b -e page-faults "$@" >out 2>err 3>&- &
	wait_until grep -q 'to stop counting' err
	: >gate
	wait $!
}

# refused MESSAGE ARGUMENT...
refused() {
	run -1 --separate-stderr "${who[@]}" ocount "${@:2}"
	assert_contains "$stderr" "$1"
	assert_equal "${#stderr_lines[@]}:$output" 1:
	[[ ! -e ran ]]
}

@test "a known number of page faults is counted, in children and threads" {
	ocount -b -e page-faults -f idle sh -c '"$0" 0; "$0" 0' "$pages"
	ocount -b -e page-faults -f busy sh -c '"$0" 500; "$0" 1500' "$pages"
	assert_within $(($(total page-faults busy) - $(total page-faults idle))) 12000 30
}

@test "the table has the classic layout" {
	run -0 ocount --ev page-faults:0:0:1,task-clock "$pages" 1000
	[[ $output == $'\nEvents were actively counted for '+([0-9])$' nanoseconds.\n'* ]]
	assert_equal "${lines[1]}" "Event counts (actual) for $pages:"
	assert_equal "${lines[2]}" $'\tEvent                        Count                    % time counted'
	[[ ${lines[3]} == $'\tpage-faults:0:0:1            6,'[01]??'                    100.00' ]]
	[[ ${lines[4]} == $'\ttask-clock '*' 100.00' ]]
}

@test "with no event it counts cycles, or says that it counts the clock" {
	ocount -b "$pages" 100 >out 2>err
	if ocount -e cycles true; then
		assert_that "$(total "$(ophelp -d | cut -d: -f1)" out) > 0"
	else
		assert_contains "$(<err)" 'no cycle counter to use, so counting task-clock'
		assert_that "$(total task-clock out) > 0"
		refused page-faults -e CPU_CLK_UNHALTED touch ran
	fi
}

@test "the command keeps its input, output, surroundings and exit status" {
	local look=(sh -c 'ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -a')
	assert_equal "$(ocount -f out "${look[@]}")" "$("${look[@]}")"
	assert_equal "$(ocount -f out tr -s a-z A-Z <<<word)" WORD
	run -42 ocount sh -c 'exit 42'
	run -139 ocount sh -c 'kill -SEGV $$'
	assert_contains "$output" 'Event counts'
	run -127 ocount ./absent
	refute_contains "$output" 'Event counts'
	run -1 ocount -f /dev/full true
}

@test "a signal reaches the command, and the counts are printed" {
	ocount -b -e page-faults sh -c ': >begun; exec sleep 600' >out 3>&- &
	wait_until test -e begun
	kill -TERM $!
	local status=0
	wait $! || status=$?
	assert_equal $status 143
	assert_that "$(total page-faults out) > 0"
}

@test "-p counts running and later threads, once each" {
	start_gated
	count_gated -t -p "$pid,$pid"
	assert_within "$(total "$pid,page-faults" out)" 4000 40
	assert_within "$(total "$tid,page-faults" out)" 2000 40
}

@test "-p counts a child that is running already" {
	start_gated sh -c '"$@"; :' sh
	count_gated -p "$pid"
	assert_within "$(total page-faults out)" 6000 80
}

@test "-r counts its threads alone" {
	start_gated
	refused "$tid is a thread of process $pid" -p "$tid"
	count_gated -r "$pid"
	assert_within "$(total page-faults out)" 1000 40
}

@test "SIGINT ends the counting, and leaves the process" {
	start_gated
	ocount -e page-faults -p "$pid" >out 2>err 3>&- &
	wait_until grep -q "kill -SIGINT $!" err
	kill -INT $!
	wait $!
	assert_contains "$(<out)" "Event counts (actual) for processes $pid:"
	kill -0 "$pid"
}

@test "intervals add up to the whole, and stop after their number" {
	ocount -b -e page-faults -i 10 -f out "$pages" 1000 gate 3>&- &
	wait_until awk '/^timestamp,[0-9.]+$/ { n++ } END { exit n < 3 }' out
	: >gate
	wait $!
	assert_within "$(total page-faults out)" 6100 100
	rm gate
	start_gated
	run -0 ocount -e page-faults -i 10:3 -p "$pid"
	assert_equal "$(grep -cE '^Current time \(seconds since epoch\): [0-9]+\.[0-9]$' <<<"$output")" 3
	run -7 ocount -e page-faults -i 1:1 sh -c 'sleep 0.1; exit 7'
}

@test "bad input is refused before the command runs, or the file is emptied" {
	echo kept >out
	refused page-faults -f out -e page-fualts touch ran
	assert_equal "$(<out)" kept
	refused 'with no COUNT' -e page-faults:1000:0:1:1 touch ran
	refused 'names no event' -e , touch ran
	refused 'cannot write no/file' -e page-faults -f no/file touch ran
	refused 'nothing to count'
	refused 'two kinds' -p 1 touch ran
	refused 'needs -p or -r' -t touch ran
	refused 'needs -s or -C' -c touch ran
	refused "bad interval '5:0'" -i 5:0 touch ran
	refused "bad list of ids '1,x'" -p 1,x
	refused "bad list of CPUs '3-1'" -C 3-1
	refused "bad list of CPUs '0,'" -C 0,
	refused "bad list of ids '1-2'" -p 1-2
	refused 'no process 99999999' -p 99999999
	refused 'ambiguous option --sep' --sep
	refused '--events needs a value' -e
}

@test "a comma between an event's slashes does not end it" {
	ocount -b -e software/config=2,config1=0/,page-faults "$pages" 1000 >out
	assert_within "$(total '"software/config=2,config1=0/"' out)" 6100 100
	assert_within "$(total page-faults out)" 6100 100
}

@test "the limit of open files is named" {
	local who=(prlimit --nofile=16)
	refused "raise 'ulimit -Hn'" -e "$(printf 'page-faults,%.0s' {1..16})" touch ran
}

@test "a user counts what perf_event_paranoid allows, and is told of the rest" {
	local who=("${AS_USER[@]}")
	as_user ocount -b -e page-faults "$pages" 1000 >out 2>err
	assert_within "$(total page-faults out)" 6100 100
	if (($(</proc/sys/kernel/perf_event_paranoid) == 2)); then
		assert_contains "$(<err)" 'user code only, since kernel.perf_event_paranoid is 2'
		refused kernel.perf_event_paranoid=1 -e context-switches touch ran
		[[ ! -e /sys/bus/event_source/devices/msr/events/tsc ]] ||
			refused kernel.perf_event_paranoid=1 -e msr/tsc/ touch ran
	fi
	refused 'cannot count thread' -e page-faults:0:0:1 -r $$
}
