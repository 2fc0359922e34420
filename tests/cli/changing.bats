#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Files that change under perf_event, and the copies that are kept of them.
load ../lib/common
load ../lib/recorder
load ../lib/changing

setup() {
	use_recorder operf
}

teardown() {
	end_recorder
}

record_as_root() {
	((EUID == 0)) || skip 'needs root'
	operf --session-dir="$SESSION" "$@"
}

# copy_of FILE: prints the session's copies that equal it.
copy_of() {
	find "$SESSION/images" -type f -exec cmp -s "$1" {} \; -print
}

@test "files that change and text that moves keep their names, without root" {
	write_changes
	record sh changes
	check_changes
	assert_contains "$(opannotate --session-dir="$SESSION" -a image:clock)" 'clock_getres>:'
	assert_equal "$(find "$SESSION/images" -name '*.private' -perm /077)" ''
	assert_contains "$(copy_of older)" .private
}

@test "a copy is public only if everyone could open the file" {
	mkdir -m 700 closed
	cp "$(workload edition-1)" closed/secret
	cp "$(workload edition-2)" open
	{ cat "$(workload edition-2)" && echo more; } >not-for-group
	chmod 705 not-for-group
	record_as_root sh -c 'closed/secret 0.2; ./open 0.2; ./not-for-group 0.1'
	rm open
	assert_equal "$(stat -c %a "$(copy_of not-for-group)")" 600
	assert_equal "$(stat -c %a "$(copy_of closed/secret)")" 600
	run -0 as_user opreport --session-dir="$SESSION" -l
	assert_contains "$output" newer
	refute_contains "$output" older
	assert_contains "$output" "copy of $PWD/closed/secret is for its owner alone"
}

@test "sessions share a copy, which goes with the last that names it" {
	cp "$(workload edition-1)" "$(workload edition-2)" .
	record ./edition-1 0.1
	control --save=kept
	record ./edition-1 0.1
	record ./edition-2 0.1
	assert_equal "$(copy_of edition-1 | wc -l) $(copy_of edition-2 | wc -l)" '1 1'
	control --reset
	assert_equal "$(copy_of edition-2)" ''
	record true
	record true
	assert_equal "$(copy_of edition-1 | wc -l)" 1
	rm -r "$SESSION/samples/kept"
	record true
	assert_equal "$(copy_of edition-1)" ''
}

@test "a huge file costs only its copy" {
	cp "$(workload edition-1)" huge
	truncate -s 2G huge
	record ./huge 0.2
	assert_contains "$(<"$SESSION/samples/operf.log")" "no copy is kept of $PWD/huge: it is larger"
	assert_equal "$(functions_of huge)" older
}

@test "a full store refuses a copy, and drops none while a session is unreadable" {
	local filler=$SESSION/images/0123456789abcdef0123456789abcdef.public
	cp "$(workload edition-1)" .
	record true
	as_user truncate -s 4G "$filler"
	ln -s elsewhere "$SESSION/samples/moved"
	record ./edition-1 0.2
	assert_contains "$(<"$SESSION/samples/operf.log")" 'edition-1: the copies would exceed 4 GiB'
	rm "$SESSION/samples/moved"
	record ./edition-1 0.2
	assert_equal "$(copy_of edition-1 | wc -l)" 1
}
