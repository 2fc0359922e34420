#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known waits, recorded through perf_event. Their stacks take privilege.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/recorder
load ../lib/stacks
load ../lib/waits
load ../lib/waits-system
load ../lib/mariadb

setup() {
	use_recorder operf
}

teardown() {
	end_reader
	end_recorder
	mariadb_stop
}

use_opcontrol_as_root() {
	# shellcheck disable=SC2034
	RECORDER=pid AS_USER=(env)
}

# assert_blocked PATTERN LEAST MOST: microseconds.
assert_blocked() {
	local time
	read_waits --show-sleepers
	time=$(waited "$1" blocked)
	assert_that "$time >= $2 && $time <= $3" "time blocked" || fail "$(<blocked)"
}

@test "sleeps get their times, on their stacks" {
	check_waits_sleep
}

@test "so does a wait for a mutex, through opcontrol" {
	use_opcontrol_as_root
	check_waits_mutex
}

@test "a wait for a CPU is preempted time" {
	check_waits_cpu
}

@test "a long wait after 10,000 short ones gets its own stack" {
	check_waits_mix short-long
}

@test "a long wait before short ones does not lend them its stack" {
	SHORT_WAITS=4000 check_waits_mix long-short
}

@test "a busy thread does not cost a quiet one its stacks" {
	check_waits_quiet_beside_busy
}

@test "an exec from a second thread neither adds nor loses time" {
	check_waits_exec
	# The first thread was killed in its pause, before the new program's naps.
	assert_that "$(waited ';pause[; ]' blocked) >= $(waited ';sleeper;repeat' blocked) * 0.9"
	assert_equal "$(waited '^waits;\[\(unknown' blocked)" 0
}

@test "a wait from before the start counts once, with no stack, and only while recording" {
	local began ended least most
	use_opcontrol_as_root
	start_reader
	wait_until grep -q 'S (sleeping)' "/proc/$READER/status"
	timed_control --start --off-cpu --pid="$READER"
	least=-$ended most=-$began
	assert_contains "$(control --status)" 'Off-CPU time'
	for _ in 1 2; do
		sleep 0.2
		timed_control --dump
		assert_blocked '^waits;\[\(unknown' "$least + $began" "$most + ${EPOCHREALTIME/./}"
	done

	timed_control --reset
	least=-$ended most=-$began
	sleep 0.1
	timed_control --stop
	least+=+$began most+=+$ended
	sleep 0.4
	timed_control --start
	least+=-$ended most+=-$began

	# Woken, it blocks again, now in sight.
	echo >input
	sleep 0.2
	timed_control --dump
	assert_blocked . "$least + $began - 50000 - $(waited . preempted)" "$most + ${EPOCHREALTIME/./}"
	assert_that "$(waited "^waits;$MAIN;reader;" blocked) > 100000" 'time in reader'
	read_ledger "$(control --status)"
	assert_equal "$lost" 0
}

@test "a process that only waits is not told that the timer is silent" {
	use_opcontrol_as_root
	start_reader
	wait_until grep -q 'S (sleeping)' "/proc/$READER/status"
	control --start --off-cpu --pid="$READER"
	timeout 2.1 sh -c 'while :; do :; done' || :
	run -0 control --stop
	refute_contains "$output" 'recorded nothing'
}

@test "lost records of switches are told, and invent no time" {
	use_opcontrol_as_root
	start_recorder --off-cpu --cpu-buffer-size=1
	kill -STOP "$(worker_pid)"
	perform "$(workload waits)" short+long 4000
	kill -CONT "$(worker_pid)"
	run -0 control --stop
	assert_contains "$output$(<"$SESSION/samples/oprofiled.log")" 'records of switches were lost'
	read_ledger "$(control --status)"
	((lost > 0))
	read_waits
	assert_that "$(waited ';short_waits;repeat' blocked) < $(awk '/^short/ { print $2 }' job.out)"
}

@test "without privilege, threads get their times, and a line says why there are no stacks" {
	local own
	as_user operf --session-dir="$SESSION" --off-cpu "$(workload waits)" sleep 0.3 >job.out 2>operf.err
	read_ledger "$(<operf.err)"
	own=$(awk '{ sum += $2 } END { print sum }' job.out)
	if (($(</proc/sys/kernel/perf_event_paranoid) > 1)); then
		assert_equal "$(grep -c 'waits are recorded by thread, with no stacks' operf.err)" 1
		assert_contains "$(report -l 2>&1)" 'no stack, since they were recorded without privilege'
		assert_blocked '^waits;\[\(unknown' "0.95 * $own" "1.05 * $own"
	else
		assert_blocked ';repeat;' "0.95 * $own" "1.05 * $own"
	fi
}

@test "--off-cpu is saved, and --no-off-cpu turns it off" {
	control --off-cpu
	grep -qx OFF_CPU=1 daemonrc
	control --no-off-cpu
	refute_contains "$(control --status)" 'Off-CPU'
	refute_contains "$(<daemonrc)" OFF_CPU=1
}

@test "MariaDB's connections wait for the row lock as long as InnoDB says" {
	local innodb_ms top recorded
	use_opcontrol_as_root
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	# Each holds the lock for a round trip to its client.
	cat >row.lua <<-'EOF'
		function thread_init() connection = sysbench.sql.driver():connect() end
		function event()
			connection:query("begin")
			connection:query("update sbtest1 set k = k + 1 where id = 1")
			connection:query("commit")
		end
	EOF
	control --start --off-cpu --pid="$MARIADB_PID"
	sysbench row.lua --mysql-socket="$MARIADB_DIR/socket" --mysql-user=root \
		--threads=16 --time=2 run >load.out
	control --stop
	# InnoDB rounds each wait down to whole milliseconds.
	innodb_ms=$(mariadb_sql "show global status like 'Innodb_row_lock_%'" |
		awk '/_time\t/ { ms += $2 } /lock_waits\t/ { ms += $2 / 2 } END { printf "%.0f", ms }')
	read_waits
	top=$(grep -a ';do_command' blocked | awk '$NF > most { most = $NF; top = $0 } END { print top }')
	# InnoDB's own functions have no names without the server's debug file.
	[[ $top == *\;mysql_update\;*\;handler::ha_index_read_map\;*\;pthread_cond_*wait* ]] || fail "$top"
	recorded=$((${top##* } / 1000))
	note "the row lock's stack: $recorded ms; InnoDB: $innodb_ms ms"
	assert_within "$recorded" "$innodb_ms" "0.15 * $innodb_ms"
}
