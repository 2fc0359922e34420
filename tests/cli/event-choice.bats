# SPDX-License-Identifier: GPL-2.0-or-later
# Which events get recorded, and what is said of those that record nothing.
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder pid
}

teardown() {
	end_recorder
}

is_flagged() {
	perform "$(workload split)" 0.5
	[[ $(control --status) == *'Warning: event emulation-faults has recorded nothing'* ]]
}

@test "--status foretells the event that --start uses" {
	[[ $(control --status) =~ will\ record:\ ([^ ]+) ]]
	local event=${BASH_REMATCH[1]}
	start_target
	run -0 --separate-stderr control --start --pid="$TARGET"
	assert_contains "$output" "Using default event: $event"
	[[ $event != TIMER* ]] || assert_contains "$stderr" 'using the timer: '
	assert_contains "$(control --status)" "Recorded events: $event"
}

@test "a misspelt event, too low a count and a repeated event are refused" {
	run -1 control --start --pid=$$ --event=page-fualts
	assert_contains "$output" 'did you mean page-faults?'
	run -1 control --start --pid=$$ --event=cycles:10
	assert_contains "$output" 'the minimum is 6000'
	run -1 control --start --pid=$$ --event=cs --event=cs:1
	assert_contains "$output" 'given twice'
	assert_contains "$(control --status --event=cs:1:0:0:1)" \
		'will be refused: event cs happens only in the kernel'
}

@test "events stand side by side, and only the silent one is flagged" {
	start_recorder --event=TIMER --event=page-faults --event=emulation-faults
	wait_until is_flagged
	run -0 --separate-stderr control --stop
	assert_contains "$stderr" 'event emulation-faults has recorded nothing'
	run -0 report
	assert_contains "$output" 'Profiling through timer interrupt'
	assert_contains "$output" \
		'Counted page-faults events (Page faults) with a unit mask of 0x00 (No unit mask) count 1'
	[[ $output == *@(TIMER:0\|*page-faults:1\||page-faults:1\|*TIMER:0\|)* ]]
}

@test "operf flags a silent event before its last line" {
	run -0 --separate-stderr operf --events=emulation-faults "$(workload split)" 2.2
	assert_contains "${stderr_lines[-2]}" 'event emulation-faults has recorded nothing'
}
