#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module's waits in a database and under stress, at the default settings.
# shellcheck disable=SC2153,SC2154 # the libraries set MARIADB_DIR and lost
load ../../lib/guest
load ../../lib/mariadb
load ../../lib/stacks
load ../../lib/waits
load ../../lib/waits-system

setup() {
	use_collector module
}

teardown() {
	[[ -z ${MARIADB_PID-} ]] || kill -KILL "$MARIADB_PID"
	[[ -z ${SPINNER-} ]] || kill "$SPINNER"
	end_reader
	set_cpu1 1
	end_guest_test
}

row_lock_ms() {
	mariadb_sql "show global status like 'Innodb_row_lock_time'" | awk 'END { print $2 }'
}

@test "module: 16 connections on one row wait for its lock, as long as InnoDB says" {
	local before own top
	cp -r "$OP_MARIADB" mariadb
	mariadb_start "$PWD/mariadb"
	cat >one-row.lua <<-'END'
		function thread_init() connection = sysbench.sql.driver():connect() end
		function event()
			connection:query("begin")
			connection:query("update sbtest1 set k = k + 1 where id = 1")
			connection:query("commit")
		end
	END
	start_recorder --off-cpu
	# An emulator takes seconds over the server's unwind tables, and the rings fill.
	control --dump
	before=$(row_lock_ms)
	sysbench ./one-row.lua --mysql-socket="$MARIADB_DIR/socket" --mysql-user=root \
		--threads=16 --time=10 run >job.out
	own=$((($(row_lock_ms) - before) * 1000))
	stop_recorder
	note "$(control --status | grep -i 'taken\|stacks')"
	read_waits "tgid:$MARIADB_PID"
	grep -ah ';do_command' blocked preempted | awk '{ print $NF, $0 }' | sort -rn >ranked
	read -r _ top <ranked
	note "top stack: ${top##* } us; InnoDB: $own us"
	# Debian's build has no names inside InnoDB.
	[[ $top == *';mysql_update'*';handler::'*read*pthread_cond_*wait* ]] ||
		fail 'not the row lock' "$(head -n 3 ranked)"
	assert_within "${top##* }" "$own" "$own * 0.15" 'time in the row lock' ||
		fail "$(sort -rn <(awk '{ print $NF, FILENAME, $0 }' blocked preempted) | head -n 14)"
}

@test "module: a storm of switches takes few samples, and its time adds up" {
	local began ended seconds samples own all
	timed_control --start --collector=module --off-cpu --frequency=200 \
		--event=page-faults:1000000
	own=$("$(workload switches)" 16 40000)
	stop_recorder
	seconds=$(((${EPOCHREALTIME/./} - began) / 1000000 + 1))
	samples=$(module_count sample_received)
	note "40,000 turns in $seconds s: $samples samples"
	# Two CPUs at 100 a second, each flush's threads, and the first bursts.
	assert_that "$samples <= $seconds * (200 + 30) + 1000" samples
	assert_equal "$lost" 0
	read_waits
	all=$(waited "^switches;$THREAD;member;pass_on[; ]" blocked preempted)
	note "recorded $all us of $own"
	assert_within "$all" "$own" "$own * 0.05" 'time in pass_on'
}

@test "module: the stacks of 400 waiting threads pass through the smallest ring" {
	local began ended least
	mkfifo ready
	"$(workload switches)" 400 0 >ready 3>&- &
	READER=$!
	read -r _ <ready
	timed_control --start --collector=module --off-cpu --frequency=100 --cpu-buffer-size=1
	least=$((-ended))
	sleep 1
	timed_control --stop
	read_ledger "$(control --status)"
	read_waits "tgid:$READER"
	assert_that "$(waited "^switches;$THREAD;member;" blocked) >= 400 * ($least + $began)" time
	assert_equal "$(waited "$CUT" blocked)" 0 || fail "$(<blocked)"
	assert_equal "$lost" 0
}

# fill_ring CASE SAMPLES: gives CPU 1 that many, with the stack of that case.
fill_ring() {
	local counter=/dev/oprofile/stats/cpu1/sample_received enough
	cp "$(workload stacks)" "$1"
	taskset -c 1 "./$1" "$1" 1000 3>&- &
	SPINNER=$!
	enough=$(($(<$counter) + $2))
	until (($(<$counter) > enough)); do sleep 0.2; done
	kill $SPINNER
	SPINNER=
}

@test "module: long waits keep their stacks in a ring too full for a timer's sample" {
	start_waits_recorder --frequency=200
	kill -STOP "$(worker_pid)"
	fill_ring huge 200
	fill_ring deep 100
	fill_ring plain 200
	perform taskset -c 1 "$(workload waits)" sleep 0.5
	kill -CONT "$(worker_pid)"
	stop_recorder
	report --format=folded event:TIMER >folded
	assert_that "$(count_stacks "^plain;$CUT;spin") > 0" 'short stacks'
	read_waits
	assert_all_waited sleeper napper
}

@test "module: waits hold through exits, an exec, a CPU's return and a killed daemon" {
	start_recorder --off-cpu
	"$(workload switches)" 4 3000 >/dev/null 3>&- &
	"$(workload spawn)" 40 "$(workload brief-a)" "$(workload brief-b)"
	set_cpu1 0
	set_cpu1 1
	kill -KILL "$(worker_pid)" "$(<"$SESSION/lock")"
	wait $!
	set_cpu1 0
	rm -r "$SESSION/samples"
	start_recorder --off-cpu
	set_cpu1 1
	control --dump
	perform taskset -c 1 "$(workload waits)" exec 1
	stop_recorder
	read_waits
	assert_all_waited sleeper napper
}
