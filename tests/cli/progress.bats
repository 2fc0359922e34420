# SPDX-License-Identifier: GPL-2.0-or-later
# What takes over a second says so on a terminal, and leaves no trace.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
}

teardown() {
	end_recorder
}

# on_terminal NAME TERM COMMAND: in the background; what it shows goes to NAME.
on_terminal() {
	TERM=$2 SHELL=/bin/bash script -qefc "$3" /dev/null </dev/null >"$1" 3>&- &
	JOBS+=($!)
}

@test "a slow verb shows progress, only in the foreground of a terminal" {
	local stop="${AS_USER[*]} opcontrol --config=$PWD/daemonrc --session-dir=$SESSION --stop"
	local dump=${stop/%--stop/--dump} erase=$'\r\e[K' worker
	start_recorder
	worker=$(worker_pid)
	kill -STOP "$worker"
	on_terminal dumb dumb "$dump"
	on_terminal redirected xterm "$dump 2>errors"
	on_terminal background xterm "set -m; $dump & set +m; wait"
	on_terminal silent xterm "$dump"
	on_terminal speaking xterm "$stop"
	wait_until grep -q 'dump.*dump' silent
	wait_until grep -q 'stop.*stop' speaking
	kill -CONT "$worker"
	wait "${JOBS[@]}"

	assert_contains "$(<silent)" "${erase}opcontrol: dump (1 s)"
	[[ $(<silent) == *" s)$erase" ]]
	assert_contains "$(<speaking)" " s)${erase}Stopping profiling."
	refute_contains "$(cat dumb redirected errors background)" 'opcontrol: dump'
}

@test "a quick report on a terminal shows none, and is the same" {
	record "$(workload split)" 0.1
	on_terminal shown xterm "opreport --session-dir=$SESSION -l"
	wait "${JOBS[@]}"
	assert_equal "$(tr -d '\r' <shown | sort)" "$(report -l 2>&1 | sort)"
}
