# SPDX-License-Identifier: GPL-2.0-or-later
# Reports on an hour of 1,000 hosts, from two shards on this machine. Each of their
# minutes is one of a few real recordings of MariaDB, which oparchive has pushed.
# shellcheck source=../lib/clickhouse.bash
source "${BASH_SOURCE[0]%/*}/../lib/clickhouse.bash"

: "${FLEET_HOSTS:=1000}" "${FLEET_SAMPLES:=6000}" "${FLEET_RECORDINGS:=7}"

row fleet-samples 'million samples in the hour'
row fleet-counts "million counts of a host's stack in a minute"
row fleet-stacks 'distinct stacks'
row fleet-size "the shards' files, MB"
row fleet-push 'pushing one recording, ms'
row fleet-functions 'the top functions, s' 'ours<=2'
row fleet-flame 'the page with a flame graph, s' 'ours<=2'
row fleet-host 'one function by host, s'
row fleet-label 'the top functions of a tenth of the hosts, s'

fleet_record() (
	local i
	mariadb_serve
	for ((i = 0; i < FLEET_RECORDINGS; i++)); do
		mariadb_start_ours --callgraph=128
		mariadb_load "$FLEET_SAMPLES"
		mariadb_end_recorders
		mv session "recording$i"
	done
)

# fleet_multiply SHARD START_MS: every other host, with a batch for each 5 minutes.
fleet_multiply() {
	local start="toUInt64($2 + 60000 * m)" day="toDate(intDiv($2 + 3600000, 86400000))" hosts
	hosts="(SELECT 2 * number + $1 - 1 AS h FROM system.numbers LIMIT $((FLEET_HOSTS / 2)))"
	clickhouse_sql "$1" "INSERT INTO oprofile.samples_local
		SELECT $day, levels, intDiv($start + 30000, 60000), $start + 30000, $start, $start + 60000,
			intHash64(12 * h + intDiv(m, 5)), intHash64(h), series, stacks, counts
		FROM (SELECT h, arrayJoin(range(60)) AS m,
			concat('r', toString(intHash64(60 * h + m) % $FLEET_RECORDINGS)) AS host FROM $hosts) AS minutes
		ALL INNER JOIN (SELECT host, levels, series, stacks, counts FROM
			(SELECT * FROM real.samples) AS s
			ALL INNER JOIN (SELECT attempt, host FROM real.batches) AS b USING attempt) AS recorded
		USING host SETTINGS max_block_size = 200"
	clickhouse_sql "$1" "INSERT INTO oprofile.batches_local
		(day, version, origin, segment, attempt, sender, host, labels, start_ms, end_ms)
		SELECT $day, 1, h + 1, m + 1, intHash64(12 * h + intDiv(m, 5)), intHash64(h),
			concat('db', toString(h)), [concat('zone=', toString(h % 10))], $start, $start + 300000
		FROM (SELECT h, 5 * arrayJoin(range(12)) AS m FROM $hosts)"
	clickhouse_sql "$1" 'OPTIMIZE TABLE oprofile.samples_local FINAL'
}

fleet_fill() {
	local i table time start_ms=$(((EPOCHSECONDS / 300 - 13) * 300000))
	for i in 1 2; do
		oparchive --create="$(clickhouse_url $i)" --cluster=both
		oparchive --create="$(clickhouse_url $i)/?database=real" --cluster=both
	done >>log
	for ((i = 0; i < FLEET_RECORDINGS; i++)); do
		time=$(seconds oparchive --push="$(clickhouse_url 1)/?database=real" \
			--session-dir="recording$i" --host="r$i")
	done
	result fleet-push "1000 * $time" 0
	for table in images functions series stacks; do
		clickhouse_sql 1 "INSERT INTO oprofile.$table SELECT
			toDate(intDiv($start_ms + 3600000, 86400000)), $(clickhouse_sql 1 "DESCRIBE real.$table" |
			cut -f 1 | sed 1d | paste -sd ,) FROM real.$table SETTINGS insert_distributed_sync = 1"
	done
	for i in 1 2; do fleet_multiply $i $start_ms; done
}

# fleet_time ROW OPTION...
fleet_time() {
	local time
	time=$(seconds opreport "fleet:$(clickhouse_url 1)" since:2h "${@:2}")
	result "$1" "$time" 0
}

fleet_run() {
	local samples counts
	trap clickhouse_end EXIT
	OP_WORKLOADS=$PWD clickhouse_begin "$PWD/servers" 2
	fleet_record
	fleet_fill
	read -r samples counts < <(clickhouse_sql 1 \
		'SELECT sum(arraySum(counts)), sum(length(counts)) FROM oprofile.samples WHERE levels = 4')
	opreport "fleet:$(clickhouse_url 1)" --format=folded >folded 2>>log
	(($(awk '{ sum += $NF } END { printf "%.0f", sum }' folded) == samples))
	result fleet-samples "$samples / 1e6" 0
	result fleet-counts "$counts / 1e6" 0
	result fleet-stacks "$(wc -l <folded)" 0
	result fleet-size "$(for i in 1 2; do clickhouse_sql $i \
		"SELECT sum(bytes) FROM system.parts WHERE active AND database = 'oprofile'"; done |
		paste -sd + | sed 's/.*/(&)/') / 1e6" 0
	fleet_time fleet-functions -l -t 0.1
	fleet_time fleet-flame --format=html -o page.html
	fleet_time fleet-host --by=host -i _Z10MYSQLparseP3THD
	fleet_time fleet-label -l -t 0.1 label:zone=3
}
