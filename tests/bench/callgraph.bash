# SPDX-License-Identifier: GPL-2.0-or-later
# The scenario of mariadb.bash with stacks, which perf takes by --call-graph=dwarf.
# It would write 4 GB for the long recording, so it takes part only in the short one.
# shellcheck disable=SC2154

row callgraph-samples 'stack samples of the long recording'
row callgraph-lost 'samples lost from it'
row callgraph-size 'bytes stored per sample' 'ours<=40'
row callgraph-size-compacted 'the same, in spans of a minute' 'ours<=20'
row callgraph-start "recorder's CPU time to start, ms"
row callgraph-cpu "recorder's CPU time per sample, us"
row callgraph-memory "recorder's peak beside rings, MB" 'ours<=48'
row callgraph-short-samples 'stack samples of the short recording'
row callgraph-report 'its report of stacks, CPU ms' 'ratio<=0.05'
row callgraph-report-memory "that report's peak, MB" 'ratio<=0.25'

callgraph_record() {
	local our_start perf_start perf_ms perf_mb perf_count
	mariadb_serve
	mkdir short long
	cd short || return
	mariadb_start_perf --call-graph=dwarf
	mariadb_start_ours --callgraph=1024
	perf_start=$(cpu_ms "$perf")
	result callgraph-start "$(cpu_ms "${ours[@]}")" "$perf_start"
	mariadb_load "$MARIADB_SHORT"
	perf_ms="($(cpu_ms "$perf") - $perf_start)"
	perf_mb=$(peak_mb "$perf")
	mariadb_end_recorders
	perf_count=$(mariadb_perf_count)
	result callgraph-short-samples "$(<stored)" "$perf_count"
	echo "$(bytes perf.data) / $perf_count" >perf.size

	cd ../long || return
	mariadb_start_ours --callgraph=1024
	our_start=$(cpu_ms "${ours[@]}")
	mariadb_load "$MARIADB_SAMPLES"
	result callgraph-samples "$(<stored)" 0
	result callgraph-lost "$(mariadb_control --status | sed -n 's/^Samples: .*lost \([0-9]*\).*/\1/p')" 0
	result callgraph-cpu "1000 * ($(cpu_ms "${ours[@]}") - $our_start) / $(<stored)" \
		"1000 * $perf_ms / $perf_count"
	result callgraph-memory "$(peak_mb "${ours[@]}")" "$perf_mb"
}

# Both add up equal stacks, by function, and neither looks for inlined calls.
callgraph_report() {
	local our_usage perf_usage
	our_usage=$(mariadb_usage opreport --session-dir=session --format=folded)
	perf_usage=$(mariadb_usage perf --buildid-dir "${PWD%/*}/perf.images" report -i perf.data --stdio \
		--no-children --no-inline --sort=comm --call-graph=folded,0,caller,count)
	result callgraph-report "${our_usage% *}" "${perf_usage% *}"
	result callgraph-report-memory "${our_usage#* }" "${perf_usage#* }"
	opreport --session-dir=session --format=folded >our.folded 2>>log
	grep -q ';do_command.*;dispatch_command' our.folded
}

callgraph_run() {
	(callgraph_record)
	cd short || return
	callgraph_report
	cd ../long || return
	mariadb_sizes callgraph-size "$(<../short/perf.size)"
}
