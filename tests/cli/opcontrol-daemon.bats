# SPDX-License-Identifier: GPL-2.0-or-later
# opcontrol's verbs on a real daemon, which records one process without root.
# shellcheck disable=SC2154 # run sets $stderr; read_ledger sets the counts
# shellcheck disable=SC2030,SC2031 # setup gives each test its own SESSION
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
}

teardown() {
	end_recorder
}

# Without --session-dir, so the saved one counts.
saved_control() {
	as_user opcontrol --config="$PWD/daemonrc" --pid="$TARGET" "$@" 3>&-
}

has_exited() {
	[[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

@test "the verbs give the classic messages, and can be repeated" {
	start_target
	run -0 --separate-stderr control --start-daemon --pid="$TARGET"
	assert_equal "$output" "Using default event: TIMER:0:0:1:1
Using 2.6+ OProfile kernel interface.
Using log file $SESSION/samples/oprofiled.log
Daemon started."
	assert_contains "$stderr" 'using perf_event'
	daemon=$(<"$SESSION/lock") worker=$(worker_pid)
	assert_equal "$(saved_control --start-daemon)" ''
	assert_contains "$(saved_control --status)" "Daemon paused: pid $daemon"
	assert_equal "$(saved_control -s 2>&1)" 'Profiler running.'
	assert_equal "$(saved_control -s 2>&1)" 'Profiler running.'
	assert_contains "$(saved_control --status)" "Daemon running: pid $daemon"
	assert_equal "$(saved_control -t)" 'Stopping profiling.'
	assert_equal "$(saved_control -t)" ''
	saved_control -s
	assert_equal "$(saved_control -h)" $'Stopping profiling.\nKilling daemon.'
	has_exited "$worker"
	wait_until has_exited "$daemon"
	assert_equal "$(saved_control -h 2>&1)" 'Daemon not running'
	saved_control --init
	saved_control --deinit
	refute_contains "$(<daemonrc)" PID
}

@test "--save and --reset begin a new session while sampling goes on" {
	start_recorder
	for verb in --save=one --reset; do
		perform "$(workload split)" 0.3
		control --dump
		read_ledger "$(control --status)"
		assert_that "$stored > 200"
		assert_equal "$(control "$verb")" 'Signalling daemon... done'
		read_ledger "$(control --status)"
		assert_that "$stored < 100"
	done
	run -1 control --save=one
	run -1 control --save=oprofiled.log.old
	control --dump
	run -0 control --save=previous
	assert_contains "$output" 'operf replaces'
	assert_contains "$(control --status)" 'Daemon running'
	[[ -n $(ls "$SESSION/samples/one") ]]
}

@test "settings changed under a daemon wait for its next start, and it stays in reach" {
	start_recorder --frequency=500
	refute_contains "$(control --status)" 'next start'
	run -0 saved_control --frequency=250 --session-dir=other
	assert_contains "$output" 'next start'
	run -0 saved_control --status
	assert_contains "$output" $'\nFrequency: 250 Hz'
	assert_contains "$output" $'\n  Frequency: 500 Hz'
	assert_contains "$(saved_control --shutdown)" 'Killing daemon.'
	SESSION=$PWD/other
	saved_control --start
	assert_contains "$(ps -ww -o args= -p "$(<other/lock)")" --frequency=250
}

@test "a start that fails gives one message and saves nothing" {
	run -1 control --start --pid=2147483647 --frequency=5
	assert_equal "${#lines[@]}" 1
	[[ $output == "Couldn't start oprofiled. "*2147483647* ]]
	run -1 control --start --pid=$$ --collector=module
	assert_contains "$output" --collector=auto
	assert_equal "$(echo daemonrc*)" 'daemonrc*'
}

@test "--pid does not take over a daemon that records another process" {
	start_recorder
	for verb in --start --stop --reset --shutdown; do
		run -1 control "$verb" --pid=$$
		assert_contains "$output" "records process $TARGET"
	done
}

@test "a session directory may be long and hold any character" {
	SESSION=$PWD/$'it\'s "$a",\\\n#'/$(printf 'long%.0s' {1..40})
	start_recorder
	saved_control --dump
	[[ -S $SESSION/control && -d $SESSION/samples/current ]]
}

@test "--shutdown ends a daemon that has lost its socket" {
	start_recorder
	worker=$(worker_pid)
	rm "$SESSION/control"
	assert_equal "$(control --shutdown)" 'Killing daemon.'
	has_exited "$worker"
}

@test "--shutdown kills a daemon that hangs" {
	start_recorder
	worker=$(worker_pid)
	kill -STOP "$worker"
	run -0 control --shutdown
	assert_contains "$output" 'was killed'
	has_exited "$worker"
	[[ ! -e $SESSION/lock ]]
}
