#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport's selection, names and messages, on sessions that are really recorded.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder operf
	cp "$(workload split)" split
}

teardown() {
	end_recorder
}

# refused TEXT ARGUMENT...: opreport fails with one line, which holds TEXT.
refused() {
	run -1 report "${@:2}"
	assert_contains "$output" "$1"
	assert_equal "${#lines[@]}" 1
}

# Leaves a report only the files that are outside the session directory.
forget_copies() {
	rm -rf "$SESSION/images"
}

@test "an image is selected by path, link, glob and name" {
	mkdir bin
	ln -s ../split bin/link
	ln -s . here
	record ./split 0.2
	local word expected
	expected=$(report -lx "$PWD/split")
	assert_contains "$expected" sixty
	for word in split bin/link 'bin/l*' 'here/sp*' '*/split' image:bin/link \
		'lib-image:*split' 'image-exclude:*.so*'; do
		assert_equal "$(report -lx split "$word")" "$expected"
		assert_contains "$(report -l "$word")" sixty
	done
	refused "$PWD/split" image:/nowhere
	refused 'image-exclude:*' 'image-exclude:*'
}

@test "a filter that matches nothing lists what the session has" {
	record ./split 0.1
	refused 'the session has these events: TIMER' event:NONE
	refused 'the session has these threads' tid:1
	refused 'operf --separate-cpu or opcontrol --separate=cpu' cpu:0
	refused 'one of current' session:nowhere
}

@test "threads have columns only if they were separated" {
	local tid
	record "$(workload threads)" 0.3
	refute_contains "$(report -l)" 'thread ID'
	tid=$(awk '$1 == "fifty" { print $2 }' job.out)
	assert_share fifty 100 5 "$(report -lx "tid:$tid")"

	record --separate-thread "$(workload threads)" 0.3
	tid=$(awk '$1 == "fifty" { print $2 }' job.out)
	assert_contains "$(report -l)" "Processes with a thread ID of $tid"
	assert_equal "$(samples '' "$(report -l --merge tgid)")" "${stored:?}"
}

@test "sessions add up, each once" {
	local first
	record ./split 0.1
	first=${stored:?}
	record ./split 0.1
	run -0 report -l session:previous,current "session:$SESSION/samples/current"
	assert_equal "$(samples '' "$output")" $((first + stored))
	assert_equal "$(grep -c sixty <<<"$output")" 1
}

@test "a changed or missing image has no names until --image-path finds it" {
	record ./split 0.2
	forget_copies
	mkdir -p old/deep
	mv split old/deep
	run -0 report -lx split
	assert_contains "$output" "$PWD/split could not be found"
	assert_share symbols\) 100 0 "$output"

	cp "$(workload threads)" split
	run -0 report -lx split
	assert_contains "$output" 'has changed since it was profiled'
	assert_share symbols\) 100 0 "$output"

	run -0 report -lx split --image-path=old
	assert_contains "$output" sixty
	refute_contains "$output" warning
}

@test "code without a symbol never takes its neighbour's name" {
	local thirty
	thirty=$(nm split | sed -n 's/^0*\(.*\) t thirty$/func@0x\1/p')
	strip --strip-symbol=thirty split
	record ./split 1
	run -0 report -lx split
	assert_share "$thirty" 30 6 "$output"
	assert_share sixty 60 6 "$output"
}

@test "C++ names are demangled in the style asked for" {
	objcopy --redefine-sym sixty=_Z4workRSt6vectorIiSaIiEE split
	record ./split 0.2
	assert_contains "$(report -l)" 'work(std::vector<int, std::allocator<int> >&)'
	assert_contains "$(report -l --demangle=smart)" 'work(vector<int>&)'
	assert_contains "$(report -l -D none)" _Z4workRSt6vectorIiSaIiEE
}

@test "a threshold drops rows, and an output file gets the rest" {
	record ./split 0.5
	run -0 report -lxnf -t 45% -o out
	assert_equal "$output" ''
	assert_equal "$(<out)" "$(report -lxnf | grep sixty)"
	refused 'cannot write to /dev/full' -o /dev/full
}

@test "bad options and specifications get one message" {
	refused 'see opreport --help' --nonsense
	refused 'from 0 to 100' -t 101
	refused 'from 0 to 100' -t nan
	refused 'choose from none, normal, smart' -D clever
	refused 'choose from cpu, tid' --merge=cpu,event
	refused 'cannot open nowhere' --image-path=nowhere
	refused "'tid:1,x'" tid:1,x
	refused 'incompatible' -x -m lib
}

@test "a report without samples says why" {
	refused 'No sample found in'
	use_recorder pid
	start_target
	control --start-daemon --pid="$TARGET"
	refused 'never started'
}

@test "each tool answers --help, --usage and --version, and does nothing else" {
	local tool
	for tool in opreport opannotate opgprof oparchive opimport; do
		run -0 --separate-stderr "$tool" tid:x --help --nonsense
		assert_contains "$output" '-v, --version'
		assert_equal "${stderr-}" ''
		assert_contains "$("$tool" --usage)" '[-v|--version]'
		assert_contains "$("$tool" -v)" "$tool: oprofile "
		run -1 sh -c "$tool --help >/dev/full"
		assert_contains "$output" 'cannot write to standard output'
	done
}
