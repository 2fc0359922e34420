#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Labels, marks, windows of time and --by, recorded without privilege.
load ../lib/common
load ../lib/recorder

teardown() {
	end_recorder
}

total() {
	samples '' "$(report "$@" 2>/dev/null)"
}

# refuses PART COMMAND...
refuses() {
	run "${@:2}"
	assert_equal "$status" 1
	assert_contains "$output" "$1"
}

json() {
	report --format=json "${@:2}" 2>/dev/null | jq -cr "$1"
}

# The same program under two names, of which the second is odd.
ODD=$'b;"\e[1m\xff'
copy_programs() {
	cp "$(workload split)" first
	cp first "$ODD"
}

@test "labels are given to operf, or afterwards, and an archive keeps them" {
	use_recorder operf
	record --label a=1 --label='odd "key=x=y' "$(workload split)" 0.1
	control --label a=2 --label queries=50
	local labels='{"a":"2","odd \"key":"x=y","queries":"50"}'
	assert_equal "$(json '.sessions[0].labels')" "$labels"
	assert_contains "$(report)" 'Label: queries=50'
	assert_contains "$(control --status)" 'Label: queries=50'
	[[ ! -e daemonrc ]]
	oparchive --session-dir="$SESSION" -o kept
	assert_equal "$(opreport --format=json archive:kept | jq -c '.sessions[0].labels')" "$labels"

	refuses 'is not a label' operf --label queries true
	refuses 'is not a label' control --label queries=
	refuses 'cannot be combined' control --reset --label a=1
	refuses "has no session 'absent'" control --session=absent --label a=1
}

@test "a daemon takes labels, which stay with their session" {
	use_recorder pid
	start_recorder --label run=1
	perform "$(workload split)" 0.1
	control --save=one --label queries=5
	control --session=one --label late=yes
	perform "$(workload split)" 0.1
	control --stop --label run=2
	assert_equal "$(json '.sessions[0].labels' session:one)" '{"late":"yes","queries":"5","run":"1"}'
	assert_equal "$(json '.sessions[0].labels')" '{"run":"2"}'
	refute_contains "$(<daemonrc)" run=
}

@test "a mark splits the samples exactly, and adjacent windows add up" {
	use_recorder pid
	copy_programs
	cp first second
	start_recorder --callgraph=16
	perform ./first 0.3
	control --mark='half way'
	perform ./second 0.3
	control --shutdown
	control --mark=end

	assert_equal "$(total 'until:half way' first)" "$(total first)"
	assert_equal "$(total 'since:half way' until:end second)" "$(total second)"
	refuses 'Nothing is selected by' report 'since:half way' first
	refuses 'Nothing is selected by' report 'until:half way' second
	assert_contains "$(report -l '{' 'until:half way' '}' '{' 'since:half way' '}')" 'Baseline: Covers'
	assert_contains "$(report --absolute '{' until:end '}' '{' 'since:half way' '}' 2>&1)" 'differ in length'
	local mark whole ms at
	mark=$(json '.sessions[0].marks[0].time_ms')
	whole=$(total)

	# A bound within a span gives all of it to one side, with its stacks.
	for ms in $((mark - 40)) $((mark + 40)); do
		for at in "$(date -ud "@${ms%???}.${ms: -3}" +%FT%T.%3NZ)" \
			"$(TZ=UTC-5:30 date -d "@${ms%???}.${ms: -3}" +%T.%3N%:z)"; do
			assert_equal "$(($(total "until:$at") + $(total "since:$at")))" "$whole"
		done
		report --format=folded "since:$at" >window 2>/dev/null
		report --format=folded 'since:half way' 2>/dev/null | diff - window
		report --format=folded "until:$at" >window 2>/dev/null
		report --format=folded 'until:half way' 2>/dev/null | diff - window
	done
	assert_equal "$(json '.sessions[0].start_ms' 'since:half way')" "$mark"
	assert_equal "$(total since:1h)" "$whole"

	oparchive --session-dir="$SESSION" -o kept 'since:half way'
	assert_equal "$(opreport --format=json archive:kept |
		jq -c '.sessions[0].ledger | [.stored, .lost_by_cause.other]')" "[$(total 'since:half way'),0]"
	refuses 'was recorded from' report until:2d
	refuses 'was recorded from' report since:end
	refuses 'one of the marks half way, end' report since:2026-02-30
	refuses 'is later than' report since:end 'until:half way'
}

@test "--by groups, and comm: and cgroup: select" {
	use_recorder operf
	copy_programs
	# shellcheck disable=SC2016
	record -g sh -c './first 0.3; "./$0" 0.1' "$ODD"
	local by first cgroup
	first=$(total image:first)
	for by in thread process command cgroup; do
		assert_equal "$(total --by=$by)" "$(total)"
		assert_equal "$(json '[.by, ([.rows[].counts[].samples] | add)]' -l --by=$by)" "[\"$by\",$(total)]"
		refute_contains "$(report -l --by=$by 2>&1)" $'\e'
	done
	assert_equal "$(json '.rows[0].application' --by=command)" first
	assert_equal "$(samples first "$(report --by=thread)")" "$(total 'comm:f?r*')"
	assert_within "$(total comm:first)" "$first" 10
	assert_contains "$(report --by=thread)" 'b;"\x1b[1m'
	assert_contains "$(report --by=process --format=folded 2>/dev/null)" './first 0.3 ['
	assert_contains "$(report --by=process --format=csv)" './first 0.3 ['
	assert_contains "$(report --by=process --tree 2>/dev/null)" './first 0.3 ['
	cgroup=$(sed -n 's/^0:://p' /proc/self/cgroup)
	assert_equal "$(json '.rows[0].application' --by=cgroup)" "${cgroup:-(unknown)}"
	[[ -z $cgroup ]] || assert_equal "$(total "cgroup:$cgroup")" "$(samples "$cgroup" "$(report --by=cgroup)")"
	refuses 'these thread names' report comm:absent
	refuses 'Nothing is selected by cgroup:absent' report cgroup:absent
	refuses 'choose from thread' report --by=colour

	record ./first 0.3
	local sides=('{' session:previous '}' '{' '}')
	assert_equal "$(json '.rows[0] | [.application, .presence]' --by=process "${sides[@]}")" '["./first 0.3","both"]'
	assert_equal "$(json '.rows[0] | [.application, .symbol, .presence]' -l --by=thread "${sides[@]}")" '["first","sixty","both"]'
	run report --by=command --absolute "${sides[@]}"
	assert_contains "$output" first
	refute_contains "$output" sixty
}

@test "--by=process names the slow file of a parallel build" {
	use_recorder operf
	local i
	for i in {1..150}; do
		echo "int f$i(int n) { int s = 0; while (n--) s += n * n % $i; return s; }"
	done >slow.c
	for i in 1 2 3 4; do
		head -n 20 slow.c >"quick$i.c"
	done
	record env CCACHE_DISABLE=1 make -j3 CFLAGS=-O2 quick{1,2}.o slow.o quick{3,4}.o
	local names
	names=$(json '.rows[].application' --by=process)
	[[ ${names%%$'\n'*} == *cc1*' slow.c '* ]] || fail "$names"
	assert_equal "$(grep -c 'cc1 .* quick[1-4]\.c ' <<<"$names")" 4
}

@test "a program behind a wrapper of its name has its arguments" {
	use_recorder operf
	copy_programs
	mkdir shims
	cat >shims/first <<-'END'
		#!/bin/sh
		for i in $(seq 3000); do :; done
		exec sh -c 'sleep 0.2; exec ./first "$0"' "$@"
	END
	chmod +x shims/first
	record shims/first 0.5
	assert_contains "$(json '.rows[0].application' --by=process)" 'first 0.5 ['
}

@test "only the owner sees arguments" {
	((EUID == 0)) || skip 'it takes root to be two users'
	use_recorder operf
	record "$(workload split)" 0.125
	assert_contains "$(report --by=process)" 'split 0.125 ['
	chown -R 0 "$SESSION"
	run as_user opreport --session-dir="$SESSION" --by=process
	assert_contains "$output" 'only the owner'
	assert_contains "$output" 'split ['
	refute_contains "$output" 'split 0.125'
}
