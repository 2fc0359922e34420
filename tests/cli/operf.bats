#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# operf as a wrapper: what the command and its caller can tell, and sessions.
# shellcheck disable=SC2016,SC2154
load ../lib/common

setup() {
	enter_scratch
}

@test "the command keeps its input and output" {
	run -0 --separate-stderr operf sh -c 'tr a-z A-Z; echo aside >&2' <<<hello
	assert_equal "$output" HELLO
	assert_contains "$stderr" aside
	read_ledger "$stderr"
}

@test "the command inherits no descriptor, signal mask or limit of ours" {
	local look=(sh -c 'ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -a; umask')
	assert_equal "$(operf "${look[@]}")" "$("${look[@]}")"
}

@test "the exit status is the command's" {
	run -42 operf sh -c 'exit 42'
	run -139 operf sh -c 'kill -SEGV $$'
}

@test "options end at the command, and may be shortened" {
	run -0 --separate-stderr operf --sess="it's here" echo --help -d x
	assert_equal "$output" '--help -d x'
	assert_contains "$stderr" "opreport -l --session-dir='$PWD/it'\\''s here'"
	[[ -d "it's here/samples/current" ]]
}

@test "a signal to operf reaches the command, and leaves a whole session" {
	operf sh -c '"$0" 0.3; : >done; exec sleep 600' "$(workload split)" 2>err 3>&- &
	wait_until test -e 'done'
	kill -TERM $!
	wait $! || assert_equal $? 143
	read_ledger "$(<err)"
	assert_equal "$(samples '' "$(opreport -l)")" "$stored"
	assert_share sixty 60 15 "$(opreport -l)"
}

@test "the run before becomes previous, unless --append" {
	run -0 operf "$(workload split)" 0.2
	read_ledger "$output"
	local first=$stored
	run -0 operf "$(workload split)" 0.1
	read_ledger "$output"
	local second=$stored
	run -0 operf --append "$(workload split)" 0.1
	read_ledger "$output"
	((stored > second))
	assert_equal "$(samples '' "$(opreport -l session:previous)")" "$first"
	assert_equal "$(samples '' "$(opreport -l)")" "$stored"
}

@test "a command that cannot run displaces no session" {
	operf "$(workload split)" 0.1
	local before
	before=$(opreport -l)
	run -127 operf no-such-command
	assert_contains "$output" 'cannot run no-such-command'
	: >plain
	run -126 operf ./plain
	assert_equal "$(opreport -l)" "$before"
	[[ ! -e oprofile_data/samples/previous ]]
}

@test "bad input is one message, and the command does not run" {
	mkdir -m 555 closed
	for words in --bogus -Z --frequency=fast --frequency=0 --vmlinux=missing \
		--append=1 --session-dir=closed/data; do
		run -1 as_user operf "$words" touch ran
		assert_equal "${#lines[@]}" 1
		assert_contains "$output" '; '
		[[ ! -e ran ]]
	done
	run -1 operf
	assert_contains "$output" 'no command'
	run -1 operf --session-dir
	assert_contains "$output" 'needs a value'
}

@test "two recorders cannot share a session directory" {
	run -1 operf operf touch ran
	assert_contains "$output" 'in use'
	[[ ! -e ran ]]
}

@test "--frequency sets the rate" {
	run -0 operf --frequency=200 "$(workload split)" 1
	read_ledger "$output"
	assert_within "$stored" 200 40
}

@test "a program whose path holds any character is named" {
	local odd=$'a {b}\n"c" \\ (deleted)'
	cp "$(workload split)" "$odd"
	operf "./$odd" 0.3
	assert_share sixty 60 15 "$(opreport -l)"
}

@test "a session directory that the command removes gets a remedy" {
	run -1 as_user operf --session-dir=gone sh -c 'rm -r gone'
	assert_contains "$output" 'a --session-dir that nothing removes'
}

@test "a limit on the size of files is an error, not a signal" {
	run -1 as_user prlimit --fsize=0 operf true
	assert_contains "$output" 'File too large'
}

@test "a program that the kernel will not have sampled is no silent blank" {
	install -m 711 "$(workload split)" unreadable
	run -0 as_user operf ./unreadable 0.1
	assert_contains "$output" 'set-id or unreadable'
}
