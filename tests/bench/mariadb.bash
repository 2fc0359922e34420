# SPDX-License-Identifier: GPL-2.0-or-later
# Both profilers watch one MariaDB under sysbench, at the same time and rate.
# shellcheck source=../lib/mariadb.bash
source "${BASH_SOURCE[0]%/*}/../lib/mariadb.bash"

: "${MARIADB_HZ:=10000}" "${MARIADB_SHORT:=12000}" "${MARIADB_SAMPLES:=500000}"

row mariadb-samples 'samples of the long recording'
row mariadb-size 'bytes stored per sample' 'ours<=3'
row mariadb-size-compacted 'the same, in spans of a minute' 'ours<=1'
row mariadb-cpu "recorder's CPU time, ms"
row mariadb-memory "recorder's peak beside rings, MB" 'ours<=8'
row mariadb-short-samples 'samples of the short recording'
row mariadb-short-report 'its first report by function, CPU ms' 'ratio<=0.333'
row mariadb-short-again 'the same, run again' 'ratio<=0.1'
row mariadb-long-report "the long one's first report, CPU ms" 'ratio<=0.1'
row mariadb-long-again 'the same, run again' 'ratio<=0.0333'
row mariadb-assembly 'assembly of one function, CPU ms'

mariadb_control() {
	opcontrol --config="$PWD/daemonrc" --session-dir="$PWD/session" "$@"
}

mariadb_stored() {
	mariadb_control --status | sed -n 's/^Samples: .*stored \([0-9]*\).*/\1/p' | grep .
}

mariadb_end_recorders() {
	if [[ -n ${perf-} ]] && kill "$perf"; then wait "$perf" || :; fi
	perf=
	mariadb_control --shutdown >>log 2>&1 || :
}

mariadb_end() {
	mariadb_end_recorders
	mariadb_stop
}

# For a subshell, whose end stops all that it started.
mariadb_serve() {
	local files
	trap mariadb_end EXIT
	# perf's cache has hard links, and making one changes the file's ctime. Made
	# later, they would have us take the binaries for changed, and read them again.
	files=$(ldd /usr/sbin/mariadbd | awk '$3 ~ /^\// { printf ",%s", $3 }')
	perf --buildid-dir "$PWD/perf.images" buildid-cache --add "/usr/sbin/mariadbd$files"
	sleep 3 &
	mariadb_create "$PWD/db"
	wait
	mariadb_start "$PWD/db"
}

# mariadb_start_perf [OPTION]: sets $perf to its pid.
# shellcheck disable=SC2120
mariadb_start_perf() {
	mkfifo perf.control perf.ack
	perf --buildid-dir "${PWD%/*}/perf.images" record -q -o perf.data -e cpu-clock -F "$MARIADB_HZ" \
		-p "$MARIADB_PID" "$@" --control=fifo:perf.control,perf.ack &
	perf=$!
	timeout 60 sh -c 'echo ping >perf.control && read -r _ <perf.ack'
}

# mariadb_start_ours [OPTION]: sets $ours to its pids.
# shellcheck disable=SC2120
mariadb_start_ours() {
	mariadb_control --start --pid="$MARIADB_PID" --frequency="$MARIADB_HZ" "$@" >>log 2>&1
	read -ra ours <<<"$(<session/lock) $(pgrep -P "$(<session/lock)" || :)"
}

# mariadb_load SAMPLES: until we have that many, which goes to the file "stored".
# Each run of sysbench aims at most of what is left, so that there are few too many.
mariadb_load() {
	local count=0 past=0 events=100
	while ((count < $1)); do
		mariadb_sysbench --threads=4 --events=$events run >>log
		count=$(mariadb_stored)
		past=$((past + events))
		events=$((($1 - count) * past * 3 / (4 * count + 1) + 20))
		events=$((events > 4 * past ? 4 * past : events))
	done
	mariadb_control --stop >>log
	mariadb_stored >stored
}

mariadb_perf_count() {
	perf report -i perf.data --stats | awk '/SAMPLE events/ && !seen++ { print $3 }'
}

# mariadb_usage COMMAND...: prints its CPU time in ms, and its peak in MB.
mariadb_usage() {
	"${OP_BUILD:?make bench sets it}/tests/bench/rusage" "$@" 2>>log || { cat log >&2; return 1; }
}

# mariadb_sizes ROW PERF_BYTES_PER_SAMPLE: that row, and ROW-compacted.
mariadb_sizes() {
	result "$1" "$(bytes session/samples/current) / $(<stored)" "$2"
	opreport --session-dir=session --format=folded >fresh 2>>log
	"$OP_BUILD/tests/bench/compact-session" session
	opreport --session-dir=session --format=folded 2>>log | cmp - fresh
	result "$1-compacted" "$(bytes session/samples/current) / $(<stored)" "$2"
}

# mariadb_reports ROW_PREFIX. opreport keeps no cache; perf has its build-id cache.
mariadb_reports() {
	local name our_usage perf_usage
	for name in report again; do
		our_usage=$(mariadb_usage opreport --session-dir=session --symbols)
		perf_usage=$(mariadb_usage perf --buildid-dir "${PWD%/*}/perf.images" report -i perf.data --stdio)
		result "$1-$name" "${our_usage% *}" "${perf_usage% *}"
	done
	opreport --session-dir=session --symbols >our.report 2>>log
	grep -q ' dispatch_command(' our.report
}

# The server's hottest function that has a name, which both must list.
mariadb_assembly() {
	local name our_command perf_command our_usage perf_usage
	name=$(opreport --session-dir=session --symbols --demangle=none --exclude-dependent 2>>log |
		awk '/^ *[0-9]+ +[0-9]/ && !/no symbols|func@0x/ && !seen++ { print $NF }')
	our_command=(opannotate --session-dir=session --assembly --include-symbols="$name")
	perf_command=(perf --buildid-dir "${PWD%/*}/perf.images" annotate -i perf.data --stdio
		--no-demangle --symbol="$name")
	"${our_command[@]}" >our.listing 2>>log
	"${perf_command[@]}" >perf.listing 2>>log
	grep -qF "<$name" our.listing
	grep -qF "<$name" perf.listing
	our_usage=$(mariadb_usage "${our_command[@]}")
	perf_usage=$(mariadb_usage "${perf_command[@]}")
	result mariadb-assembly "${our_usage% *}" "${perf_usage% *}"
}

mariadb_record() {
	mariadb_serve
	mkdir short long
	cd short || return
	mariadb_start_perf
	mariadb_start_ours
	mariadb_load "$MARIADB_SHORT"
	mariadb_end_recorders
	cd ../long || return
	mariadb_start_perf
	mariadb_start_ours
	mariadb_load "$MARIADB_SAMPLES"
	result mariadb-cpu "$(cpu_ms "${ours[@]}")" "$(cpu_ms "$perf")"
	result mariadb-memory "$(peak_mb "${ours[@]}")" "$(peak_mb "$perf")"
}

mariadb_run() {
	local perf_count
	(mariadb_record)
	cd short || return
	mariadb_reports mariadb-short
	result mariadb-short-samples "$(<stored)" "$(mariadb_perf_count)"
	cd ../long || return
	mariadb_reports mariadb-long
	mariadb_assembly
	perf_count=$(mariadb_perf_count)
	result mariadb-samples "$(<stored)" "$perf_count"
	mariadb_sizes mariadb-size "$(bytes perf.data) / $perf_count"
}
