#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A classic session with a call graph, in opreport, opgprof and oparchive.
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/classic

setup() {
	enter_scratch
	cp "$(workload split)" split
	local main sixty ten
	main=$(($(file_offset split main) + 9))
	sixty=$(file_offset split sixty) ten=$(file_offset split ten)
	classic_samples "$PWD/split" "$sixty:90000" "$((ten + 1)):10000"
	classic_arcs "$PWD/split" "$((main << 32 | sixty)):90000" \
		"$((main << 32 | ten + 1)):10000"
}

# The rows of `opreport -c`, on one line.
graph() {
	opreport -cn "$@" 2>/dev/null | grep -v '^-' | tr -s ' ' | paste -sd '|'
}

@test "callers and callees are shares of their sum, before the threshold" {
	assert_equal "$(graph -i sixty)" \
		' 90000 100.000 main|90000 100.000 sixty| 90000 100.000 sixty [self]'
	assert_equal "$(graph -i main)" \
		'0 0 main| 90000 90.0000 sixty| 10000 10.0000 ten| 0 0 main [self]'
	assert_equal "$(graph -t 50 -%)" \
		' 90000 90.0000 main|90000 90.0000 sixty| 90000 90.0000 sixty [self]'
}

@test "a session without arcs says so" {
	run -0 --separate-stderr opreport -c
	refute_contains "$stderr" 'no call graph'
	run -1 opreport -c --inlines
	assert_contains "$output" 'incompatible with --inlines'
	find oprofile_data -name '{cg}' -prune -exec rm -r {} +
	run -0 --separate-stderr opreport -c
	assert_contains "$stderr" 'no call graph'
}

@test "gprof gets the arcs, and counts above 65535" {
	opgprof split
	assert_contains "$(gprof -b split | tr -s ' ')" '90000.00 0.00 90000/90000 sixty'
}

@test "an archive has the files unchanged, and an imported one the same graph" {
	local expected
	expected=$(graph)
	oparchive -o out
	oparchive -o out
	diff -r oprofile_data/samples out/var/lib/oprofile/samples
	opimport -o imported oprofile_data
	oparchive -o converted --session-dir=imported
	rm -r split oprofile_data imported
	assert_equal "$(graph archive:out)" "$expected"
	assert_equal "$(graph archive:converted)" "$expected"
}
