# SPDX-License-Identifier: GPL-2.0-or-later
# The scenario of mariadb.bash with stacks, which perf takes by --call-graph=dwarf.
# shellcheck disable=SC2154

row callgraph-samples 'stack samples stored'
row callgraph-lost 'samples lost'
row callgraph-size 'bytes stored per sample'
row callgraph-start "recorder's CPU time to start, ms"
row callgraph-cpu "recorder's CPU time per sample, us"
row callgraph-memory "recorder's peak beside rings, MB"
row callgraph-folded 'folded stacks, ms'

callgraph_record() {
	mariadb_record --callgraph=1024 --call-graph=dwarf
	result callgraph-memory "$(peak_mb "${ours[@]}")" "$(peak_mb "$perf")"
	result callgraph-start "${start_ms[@]}"
	echo "($(cpu_ms "${ours[@]}")-${start_ms[0]}) ($(cpu_ms "$perf")-${start_ms[1]})" >cpu
	mariadb_control --status | sed -n 's/^Samples: .*lost \([0-9]*\).*/\1/p' >lost
}

# Both add up equal stacks, by function, and neither looks for inlined calls.
callgraph_folded() {
	local our_time perf_time
	opreport --session-dir=session --format=folded >our.folded 2>>log
	grep -q ';do_command.*;dispatch_command' our.folded
	our_time=$(seconds opreport --session-dir=session --format=folded)
	perf_time=$(seconds perf --buildid-dir "$PWD/perf.images" report -i perf.data --stdio \
		--no-children --no-inline --sort=comm --call-graph=folded,0,caller,count)
	result callgraph-folded "1000 * $our_time" "1000 * $perf_time"
}

callgraph_run() {
	local our_count perf_count perf_lost our_ms perf_ms
	(callgraph_record)
	our_count=$(<stored)
	perf_count=$(mariadb_perf_count)
	perf_lost=$(perf report -i perf.data --stats |
		awk '/LOST_SAMPLES events/ { lost = $3 } END { print lost + 0 }')
	read -r our_ms perf_ms <cpu
	result callgraph-samples "$our_count" "$perf_count"
	result callgraph-lost "$(<lost)" "$perf_lost"
	result callgraph-size "$(bytes session/samples/current) / $our_count" \
		"$(bytes perf.data) / $perf_count"
	result callgraph-cpu "1000 * $our_ms / $our_count" "1000 * $perf_ms / $perf_count"
	callgraph_folded
}
