#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opgprof, as gprof reads it.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder operf
	cp "$(workload split)" split
}

# flat COLUMN NAME [FILE]: a field of NAME's row in gprof's flat profile.
flat() {
	gprof -bp split "${3-gmon.out}" |
		awk -v column="$1" -v name="$2" '$NF == name { value = $column } END { print value + 0 }'
}

@test "gprof shows the known split, with opreport's counts" {
	record ./split 1
	run -0 opgprof --session-dir="$SESSION" ./split
	assert_equal "$output" ''
	assert_within "$(flat 1 sixty)" 60 5
	assert_within "$(flat 1 thirty)" 30 5
	assert_within "$(flat 1 ten)" 10 5
	assert_within "$(flat 3 sixty)" "$(samples sixty "$(report -l)")" 3

	opgprof --session-dir="$SESSION" -t 20 -o major.out
	assert_equal "$(flat 3 ten major.out)" 0
	assert_equal "$(flat 3 thirty major.out)" "$(flat 3 thirty)"
}

@test "two programs are refused by name, and so is a file that is gone" {
	cp split other
	record sh -c './split 0.1; ./other 0.1'
	run -1 opgprof --session-dir="$SESSION"
	assert_contains "$output" "$PWD/other"
	rm -rf split "$SESSION/images"
	run -1 opgprof --session-dir="$SESSION" split
	assert_contains "$output" --image-path
	[[ ! -e gmon.out ]]
}

@test "a closed pipe is silent, even where SIGPIPE is ignored" {
	record ./split 0.1
	local pipe
	exec {pipe}> >(:)
	wait $!
	trap '' PIPE
	run -0 opgprof --session-dir="$SESSION" -o "/dev/fd/$pipe" ./split
	assert_equal "$output" ''
}
