#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Python's functions are named. It generates only a stub for each, through which
# every call goes, so the samples follow the number of calls.
load ../lib/common
load ../lib/recorder
load ../lib/generated
load ../lib/python

setup() {
	use_recorder operf
	python=${OP_PYTHON:-$(python_with_perf)}
}

teardown() {
	remove_maps
}

@test "python -X perf" {
	cat >calls.py <<-'END'
		import time
		def often(): pass
		def never(): pass
		while time.process_time() < 3:
		    for _ in range(100000): often()
	END
	operf --session-dir="$SESSION" "$python" -X perf calls.py
	remove_maps
	rows=$(generated_rows)
	assert_part "py::often:$PWD/calls.py" 100 20 "$rows"
	refute_contains "$rows" py::never
}
