# SPDX-License-Identifier: GPL-2.0-or-later
# The page of 100,000 distinct stacks, in Chromium. perf has nothing to compare.
# shellcheck source=../lib/node.bash
source "${BASH_SOURCE[0]%/*}/../lib/node.bash"

row page-write 'writing the page, ms'
row page-size 'its size, MB'
row page-open 'opening it, ms'
row page-zoom 'its slowest zoom, ms'
row page-cpu-open 'CPU time to open it, ms'
row page-cpu-zoom 'CPU time of the mean zoom, ms'

# Each stack is 24 calls deep, in a program of 5,000 functions. Its number picks
# one of two callees 17 times, so it differs from all others.
page_stacks() {
	awk 'BEGIN {
		for (n = 0; n < 100000; n++) {
			stack = "main"
			for (f = depth = 0; depth < 23; depth++) {
				f = (31 * f + 7 * depth + int(n / 2 ^ depth) % 2) % 5000
				stack = stack ";a_function_named_" f
			}
			print "/server 1", 1 + n % 8, "worker TIMER", n % 60, 1 + int(999 / (1 + n % 997)), stack
		}
	}'
}

page_run() {
	local time opened zoomed open_cpu zoom_cpu
	page_stacks | "${OP_BUILD:?make bench sets it}/tests/cli/page-session" current
	(($(opreport --session-dir=. --format=folded | wc -l) == 100000))
	time=$(seconds opreport --session-dir=. --format=html -o page.html)
	NODE_PATH=$(node_modules) node "${BASH_SOURCE[0]%/*}/../page/bench.cjs" page.html >browser
	read -r opened zoomed open_cpu zoom_cpu <browser
	result page-write "1000 * $time" 0
	result page-size "$(bytes page.html) / 1e6" 0
	result page-open "$opened" 0
	result page-zoom "$zoomed" 0
	result page-cpu-open "$open_cpu" 0
	result page-cpu-zoom "$zoom_cpu" 0
}
