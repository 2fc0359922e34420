#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/classic

setup() {
	enter_scratch
	program=$(realpath "$(workload split)")
	sixty=$(file_offset "$program" sixty) main=$(file_offset "$program" main)
}

@test "one file is rewritten in this machine's layout" {
	classic_file abi version=0x11 word=4 big=1 abi=1
	classic_file foreign version=0x11 word=4 big=1 cpu=6 mhz=900 mtime=12345 0x1234:56
	classic_file native version=0x11 cpu=6 mhz=900 mtime=12345 0x1234:56
	opimport -a abi -o out foreign
	# All but the head of the key's chain, which the tests' writer leaves out.
	chain=$((88 + 32 + 16 * 128 + 4 * ((0x1234 ^ 0x12) % 128)))
	assert_equal "$(cmp -l native out | xargs)" "$((chain + 1)) 0 1"
}

@test "this machine's own layout needs --force, and a .jo file is skipped" {
	classic_file abi abi=1
	classic_file in 1:2
	run -1 opimport -a abi -o out in
	assert_contains "$output" --force
	opimport -a abi -o out "$(cp in 1.jo && echo 1.jo)"
	[[ ! -e out ]]
	opimport -f -a abi -o out in
	[[ -s out ]]
}

@test "bad input is refused with its cause" {
	classic_file abi big=1 abi=1
	classic_file in big=1 1:2
	run -1 opimport -o out in
	assert_contains "$output" --abi
	run -1 opimport -a abi -o in in
	assert_contains "$output" 'is the input'
	run -1 opimport -a abi -o out abi
	assert_contains "$output" 'no classic sample file'
	sed -i 's/node_key 0/node_key 9/' abi
	run -1 opimport -a abi -o out in
	assert_contains "$output" offsetof_node_key
	run -1 opimport -o out .
	assert_contains "$output" 'has no session'
	[[ ! -e out ]]
}

@test "a foreign session keeps its threads, arcs, losses and preamble" {
	layout=(version=0x12 word=4 big=1 cpu=40 mhz=2400)
	classic_file oprofile_data/abi "${layout[@]}" abi=1
	for tid in 5 6; do
		export LEAF=INST_RETIRED.6000.1.5.$tid.all
		classic_samples "$program" "${layout[@]}" "$sixty:$tid"
		classic_arcs "$program" "${layout[@]}" "$(((main + 1) << 32 | sixty)):$tid"
	done
	mkdir -p oprofile_data/samples/current/stats/{cpu0,throttled}
	echo 9 >oprofile_data/samples/current/stats/cpu0/sample_lost_overflow
	echo 1 >oprofile_data/samples/current/stats/throttled/INST_RETIRED
	opimport -o new oprofile_data
	run -0 opreport --session-dir=new -c
	assert_equal "$output" "$(opreport --session-dir=oprofile_data -c 2>&1)"
	for part in 'Core 2' 'thread ID of 6' main 'taken 20, stored 11, lost 9' throttled; do
		assert_contains "$output" "$part"
	done
	run -1 opimport -o new oprofile_data/samples/current
	assert_contains "$output" 'exists already'
}

@test "an archive's one session directory is found wherever it is" {
	classic_samples "$program" "$sixty:7"
	mkdir -p tree/home/{a,b}
	cp -r oprofile_data tree/home/a
	opimport -o new tree
	assert_equal "$(samples sixty "$(opreport --session-dir=new -l)")" 7
	run -1 opimport -o /dev/null/new tree
	assert_contains "$output" 'give --output a directory'
	cp -r oprofile_data tree/home/b
	run -1 opimport -o other tree
	assert_contains "$output" 'several session directories'
}

@test "each archive of the classic tools reports the same once imported" {
	golden=${OP_GOLDEN:-$OP_TOP/../shared/compat/golden}
	[[ -d $golden ]] || skip "OP_GOLDEN names no directory of archives"
	for archive in "$golden"/*.tar.gz; do
		name=$(basename "$archive" .tar.gz)
		tar -xzf "$archive"
		old=$(dirname "$(find "$name" -name abi)")
		opimport -o "new-$name" "$name"
		for session in "$old"/samples/*/; do
			for options in '-d -g -m cpu' '-c -m cpu' '-m tgid'; do
				read -ra words <<<"$options --root=$name session:$(basename "$session")"
				run -0 opreport --session-dir="new-$name" "${words[@]}"
				assert_equal "$output" "$(opreport --session-dir="$old" "${words[@]}" 2>&1)"
			done
		done
	done
}
