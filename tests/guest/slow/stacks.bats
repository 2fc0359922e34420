#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module's stacks of Debian's own programs, at the default rate and buffer size.
load ../../lib/guest
load ../../lib/mariadb
load ../../lib/stacks-system

STACK_OPTIONS=()

setup() {
	use_collector module
}

teardown() {
	[[ -z ${MARIADB_PID-} ]] || kill -KILL "$MARIADB_PID"
	set_cpu1 1
	end_guest_test
}

@test "module: MariaDB's stacks are whole" {
	cp -r "$OP_MARIADB" mariadb
	mariadb_start "$PWD/mariadb"
	record_stacks mariadb_sysbench --threads=4 --time=0 --events=50 run
	assert_mostly_whole mariadbd
}

@test "module: Python's stacks are whole" {
	record_stacks /usr/bin/python3 -c 'import json, re, zlib
for i in range(100):
    text = json.dumps([{"n": n, "s": str(n) * 9} for n in range(300)])
    zlib.compress(re.sub("1+", "x", text).encode())
    sorted(json.loads(text), key=lambda row: row["s"])'
	assert_mostly_whole 'python3[.0-9]*'
}

@test "module: the stacks of git gc are whole" {
	git init -q repository
	cp -r "$OP_TOP"/{daemon,module,pp} repository
	git -C repository add .
	git -C repository -c user.name=test -c user.email=test@localhost commit -qm first
	record_stacks git -C repository gc -q --aggressive
	assert_mostly_whole git
}

@test "module: OpenSSL's stacks are whole" {
	check_stack_openssl 3
}

@test "module: a 32-bit program's stacks are marked" {
	check_stacks narrow
}

@test "module: a software event has the stack of each page fault" {
	check_stacks --event=page-faults:10 fault_event
}

@test "module: stacks hold after a CPU has left and come back, and after a stop" {
	start_recorder --callgraph=1024 "${STACK_OPTIONS[@]}"
	set_cpu1 0
	set_cpu1 1
	control --stop
	control --start
	perform taskset -c 1 "$(workload stacks)" plain 0.5
	stop_recorder
	report --format=folded >folded
	assert_stacks spin "$MAIN;plain;spin"
}
