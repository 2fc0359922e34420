#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Stacks through perf_event: of real programs, and across a session's life.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/generated
load ../lib/mariadb

setup() {
	use_recorder pid
	split=$(workload split)
}

teardown() {
	end_recorder
	mariadb_stop
	remove_maps
}

# stacks_like REGEX [SPECIFICATION]...: how many samples have such a stack.
stacks_like() {
	report --format=folded "${@:2}" 2>report.err |
		PATTERN=$1 awk '{ count = $NF; sub(/ [0-9]+$/, "") }
			$0 ~ ENVIRON["PATTERN"] { sum += count } END { print sum + 0 }'
}

# assert_most PERCENT REGEX [SPECIFICATION]...
assert_most() {
	local all
	all=$(stacks_like . "${@:3}")
	assert_that "$all > 0 && 100 * $(stacks_like "${@:2}") >= $1 * $all" "stacks like $2" ||
		fail "$(report --format=folded "${@:3}" | tail -n 30)"
}

# After stop_recorder: the status and the report agree. Sets whole and short.
read_stacks() {
	[[ $(control --status) =~ Stacks:\ whole\ ([0-9]+),\ short\ ([0-9]+) ]]
	whole=${BASH_REMATCH[1]} short=${BASH_REMATCH[2]}
	assert_equal $((whole + short)) "$stored"
	assert_equal "$(stacks_like .) $(stacks_like ';\[truncated\];')" "$stored $short"
}

# assert_whole NAME: 99% reach the start of a thread, and say so.
assert_whole() {
	read_stacks
	note "$1: $whole whole, $short short, $lost lost"
	assert_that "$stored >= 1000 && $whole >= 0.99 * $stored"
	assert_equal "$lost" 0
}

@test "99% of MariaDB's stacks are whole, and no sample is lost" {
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	use_recorder perf # with --pid, as the server's own user
	control --start --pid="$MARIADB_PID" --callgraph=1024
	mariadb_sysbench --threads=2 --time=0 --events=2500 run >sysbench.out
	stop_recorder
	assert_whole MariaDB
	assert_most 99 '^mariadbd;(_*clone3?;start_thread|_start;__libc_start_main[^;]*);'
	assert_most 50 ';do_command;dispatch_command;'
}

@test "99% of openssl's stacks are whole, in hand-written assembly" {
	start_recorder --callgraph=1024
	until ((${stored:-0} >= 1500)); do
		perform openssl speed -seconds 1 -bytes 1024 sha512
		read_ledger "$(control --status)"
	done
	stop_recorder
	assert_whole openssl
	assert_most 98 '^openssl;[^;]*;__libc_start_main[^;]*;' "$(command -v openssl)"
}

@test "a stack keeps its innermost frames, and the status says why it is short" {
	start_recorder --callgraph=2
	perform "$split" 0.3
	stop_recorder
	read_stacks
	assert_contains "$(control --status)" 'Call-graph depth: 2'
	assert_contains "$(control --status)" '(depth limit '
	assert_most 90 '^split;\[truncated\];main;(sixty|thirty|ten)$'
	assert_share sixty 60 15 "$(report -l)"
}

@test "operf takes a depth, and refuses a bad one" {
	run -0 as_user operf --session-dir="$SESSION" --callgraph=1 "$split" 0.1
	assert_contains "$output" '(depth limit '
	assert_most 80 '^split;\[truncated\];[^;]*$'
	run ! operf --callgraph=1025 true
	assert_contains "$output" 1024
}

@test "stacks are whole after a flush, a save, a reset and a restart" {
	local known='^split;_start;.*;main;(sixty|thirty|ten)$' before
	start_recorder --callgraph=64
	perform "$split" 0.2
	control --dump
	perform "$split" 0.2
	control --save=first
	perform "$split" 0.1
	control --reset
	perform "$split" 0.2
	stop_recorder
	before=$stored
	control --shutdown
	control --start --pid="$TARGET"
	perform "$split" 0.2
	stop_recorder
	assert_that "$stored > $before + 100"
	read_stacks
	assert_most 90 "$known"
	assert_most 90 "$known" session:first
}

@test "a caller that is never sampled keeps its name when its file is gone" {
	echo 'void outer(void (*f)(void)) { f(); __asm__(""); }' >outer.c
	cat >main.c <<-EOF
		#include "$OP_TOP/tests/workloads/work.h"
		void outer(void (*f)(void));
		static void inner(void) { work(200000000); }
		int main(void) { outer(inner); return 0; }
	EOF
	cc -O2 -shared -fPIC -o libouter.so outer.c
	cc -O2 -o main main.c "$PWD/libouter.so"
	as_user operf --session-dir="$SESSION" -g ./main
	rm libouter.so
	assert_most 80 ';main;outer;inner$'
}

@test "stacks in generated code have the name that it had then" {
	as_user operf --session-dir="$SESSION" -g "$(workload generate)" \
		dump name 0 first run 0 0.5 name 0 second run 0 0.5
	# Samples within 100 ms of the change have no name.
	for name in first second; do
		assert_within "100 * $(stacks_like ";main;(run;)?$name\$") / $(stacks_like .)" 45 20 "$name"
	done
}

@test "samples that no buffer has room for are counted, and the rest have stacks" {
	start_recorder --callgraph=64
	kill -STOP "$(worker_pid)"
	perform "$split" 0.8
	kill -CONT "$(worker_pid)"
	stop_recorder
	read_stacks
	assert_that "$lost > 300 && $stored > 0 && $taken < 1200"
}
