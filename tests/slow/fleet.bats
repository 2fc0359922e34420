#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What opreport makes of a fleet, against two real shards.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154
load ../lib/common
load ../lib/fleet
load ../lib/recorder
load ../lib/history

setup_file() {
	fleet_begin
}

teardown_file() {
	clickhouse_end
}

setup() {
	enter_scratch
	new_fleet
}

@test "three hosts add up to their own reports, through either shard" {
	push_all
	assert_sum 'a b c'
	assert_contains "$(<actual)" 'main;sixty '
	URL=$URL2 assert_sum 'a b c'
	for shard in 1 2; do
		assert_that "$(clickhouse_sql $shard 'SELECT count() FROM stacks_local') > 0"
	done
	assert_equal "$(fleet --format=json | jq .sessions[0].ledger.stored)" \
		"$(samples '' "$(fleet)")"
}

@test "a single server needs no cluster" {
	URL="$(clickhouse_url 1)/?database=alone"
	oparchive --create="$URL"
	oparchive --create="$URL"
	push_all
	assert_sum 'a b c'
	assert_refused 'for a single server' oparchive --create="$URL" --cluster=both
	assert_refused 'knows no cluster other' oparchive --create="$URL" --cluster=other
}

@test "host:, label: and image: select" {
	push_all
	FLEET_WORDS=('host:a,c') && assert_sum 'a c'
	FLEET_WORDS=('host:[bc]') && assert_sum 'b c'
	FLEET_WORDS=(label:role=db) && assert_sum 'a b'
	FLEET_WORDS=(label:zone) && assert_sum 'a b'
	FLEET_WORDS=(label:role=db 'label:zone=w*') && assert_sum b
	FLEET_WORDS=('label:role=db,role=web' 'host:b,c') && assert_sum 'b c'
	FLEET_WORDS=() && assert_sum b 'image:*/odd-names'
	assert_sum 'a b c' 'lib-image:*/split'
	assert_refused 'the hosts are' fleet host:d
	assert_refused 'role=web' fleet label:role=cache
	assert_refused 'odd-names' fleet image:/nothing
}

@test "since: and until: divide the time, whatever the server's zone" {
	SESSION=$PWD/old
	add_history $((3 * DAY)) 90 10
	add_history "$HOUR" 30 7
	push old
	assert_equal "$(samples '' "$(fleet until:2d)")" 900
	assert_equal "$(samples '' "$(fleet since:2d)")" 210
	for minutes in 17 41; do
		edge=@$((EPOCHSECONDS - 3 * DAY + 60 * minutes))
		early=$(samples '' "$(fleet until:$edge)")
		assert_equal "$early" "$(samples '' "$(report until:$edge)")"
		assert_equal $((early + $(samples '' "$(fleet since:$edge)"))) 1110
	done
	assert_contains "$(fleet since:2d)" 'Covers '
	assert_refused 'in that window of time' fleet since:2d until:1d
	assert_refused 'a fleet has no marks' fleet since:deploy
}

@test "--by=host says where a function costs most" {
	push_all
	by_host=$(fleet --by=host -i sixty)
	totals=$(fleet --by=host)
	for host in a b c; do
		assert_equal "$(samples $host "$by_host")" \
			"$(samples sixty "$(opreport --session-dir=$host -l)")"
		assert_equal "$(samples $host "$totals")" \
			"$(samples '' "$(opreport --session-dir=$host)")"
	done
	assert_equal "$(samples '' "$by_host")" "$(samples sixty "$(fleet -l)")"
	assert_contains "$(opreport --session-dir=a --by=host)" " $(uname -n)"
}

@test "one host's reports are those of its session" {
	push_all
	for options in -l '-l -w -f' '-l -x' -c --tree --tree=bottom-up '-l --seconds' \
		'-l --format=csv' '-c lib-image:*/libc.so.6' '--by=command -l'; do
		read -ra words <<<"$options"
		diff <(opreport --session-dir=b "${words[@]}" 2>/dev/null | grep -av '^Label: ' | sort) \
			<(fleet host:b "${words[@]}" 2>/dev/null | sort) || fail "$options"
	done
	assert_contains "$(fleet --tree 2>&1)" 'stop short'
}

@test "every format has every sample" {
	push_all
	total=$(samples '' "$(fleet)")
	assert_equal "$(fleet --format=folded | awk '{ n += $NF } END { print n }')" "$total"
	assert_equal "$(fleet -X | xmllint --xpath 'sum(//symbol/count)' -)" "$total"
	assert_equal "$(fleet --format=callgrind | sed -n 's/^\(totals\|summary\): //p' | sort -u)" "$total"
	fleet --format=pprof -o out.pb.gz
	assert_contains "$(go tool pprof -sample_index=0 -top out.pb.gz 2>&1)" "of $total total"
	assert_equal "$(fleet --format=speedscope | jq '[.shared.frames[].name] | index("sixty") != null')" true
	assert_contains "$(fleet --format=html)" '"3 hosts"'
	fleet --format=profile -o all.profile
	diff <(counts all.profile | sort) <(counts "fleet:$URL" | sort)
	assert_refused 'was saved from a fleet' opannotate -a all.profile
}

@test "two sets of hosts, or a fleet and a session, are compared" {
	push_all
	diff <(opreport -l -n '{' session:./a '}' '{' session:./c '}' 2>/dev/null | sort) \
		<(fleet -l -n '{' host:a '}' '{' host:c '}' | sort)
	diff <(fleet -l -n '{' session:./a '}' '{' host:c '}' | sort) \
		<(fleet -l -n '{' host:a '}' '{' host:c '}' | sort)
	assert_contains "$(fleet --absolute '{' host:a '}' '{' host:b '}')" sixty
	assert_contains "$(fleet --format=html '{' host:a '}' '{' host:b '}')" sixty
}

@test "waits keep their time, their place and their stacks" {
	record_host w -g --off-cpu "$(workload waits)" sleep 0.2
	push w
	assert_sum w --show-sleepers
	diff <(opreport --session-dir=w -l --show-sleepers 2>/dev/null | sort) \
		<(fleet -l --show-sleepers | sort)
}

@test "generated code adds up across processes" {
	for host in j k; do
		record_host $host node --perf-basic-prof -e \
			'function busy() { let x = 0; for (let i = 0; i < 2e6; i++) x += i % 7; return x }
			for (const end = Date.now() + 500; Date.now() < end;) busy()
			console.error("map", process.pid)'
		push $host
		rm -f "/tmp/perf-$(awk '$1 == "map" { print $2 }' $host.log).map"
	done
	hot() {
		opreport -l --format=json "$@" 2>/dev/null |
			jq '[.rows[] | select(.image_kind == "anonymous") | .counts[].samples] | add'
	}
	assert_equal "$(hot "fleet:$URL")" $(($(hot --session-dir=j) + $(hot --session-dir=k)))
	assert_equal "$(fleet -l --format=json | jq -c '[.rows[] |
		select(.symbol // "" | contains("busy")) | .image] | unique')" '["anon (node)"]'
}

@test "quotes, tabs and SQL in a host, a label, a path or a symbol stay text" {
	text=$'\'); DROP TABLE batches; --\t"\\x\\\' %s ä'
	cp "$(workload odd-names)" "./$text"
	record_host odd -g "./$text" 0.2
	oparchive --push="$URL" --session-dir=odd --host="$text" --label="note=$text"
	push a
	FLEET_WORDS=("host:$text" "label:note=$text") && assert_sum odd
	assert_equal "$(fleet --by=host --format=json "host:$text" | jq -r .rows[0].application)" "$text"
	assert_equal "$(clickhouse_sql 1 'SELECT count() FROM batches')" 2
	assert_refused 'no such host' fleet "host:' OR 1 OR '"
}

@test "--expire drops whole days, on each shard" {
	SESSION=$PWD/old
	add_history $((9 * DAY)) 60 10
	add_history $((2 * DAY)) 60 7
	push old
	for url in "$URL" "$URL2"; do oparchive --expire="$url" --max-age=5d; done
	assert_equal "$(samples '' "$(fleet)")" 420
	assert_equal "$(clickhouse_sql 1 'SELECT count() FROM stacks WHERE day < today() - 8')" 0
	assert_contains "$(push old)" 'Nothing new'
	assert_equal "$(samples '' "$(fleet)")" 420
}

@test "rows that a newer release pushed, or whose names are gone, are refused" {
	push a
	for shard in 1 2; do clickhouse_sql $shard 'TRUNCATE TABLE functions_local'; done
	assert_refused 'in the table functions are missing' fleet -l
	clickhouse_sql 1 "INSERT INTO batches_local (day, version, host) VALUES (today(), 200, 'z')"
	assert_refused 'host z has pushed with a newer release' fleet
}

@test "a fleet of format 1 reports as it did, knows its session, and can be added to" {
	cp -r "$OP_TOP/tests/formats/1" stored
	clickhouse_sql 1 'CREATE DATABASE format1'
	while read -r statement; do DATABASE=format1 clickhouse_sql 1 "$statement"; done <stored/fleet.sql
	URL="$(clickhouse_url 1)/?database=format1"
	assert_equal "$(fleet --format=folded 2>/dev/null)" "$(<stored/fleet-folded.txt)"
	assert_equal "$(samples fifty "$(fleet -l label:role=db)")" 249
	assert_contains "$(oparchive --push="$URL" --session-dir=stored --host=one)" 'Nothing new'
	cp stored/pushed.commit stored/samples/current/commit
	assert_contains "$(oparchive --push="$URL" --session-dir=stored --host=other)" 'Nothing new'
	push a
	FLEET_WORDS=(host:a) && assert_sum a
}

@test "a host whose clock is ahead does not move the others' time of day" {
	SESSION=$PWD/ahead
	add_history $((-3 * DAY)) 2 10
	push ahead
	push a
	FLEET_WORDS=(host:a "since:$(date -d '1 hour ago' +%H:%M)") && assert_sum a
}

@test "in a difference, namesakes of two builds are paired by their files" {
	for part in one:3 two:1; do
		echo "static __attribute__((noipa)) void same(void) {
			for (volatile long i = 0; i < ${part#*:}0000000; i++); }
			void ${part%:*}(void) { same(); }" >"${part%:*}.c"
	done
	echo 'void one(void), two(void); int main(void) { for (int i = 0; i < 8; i++) one(), two(); }' >main.c
	for order in one,two two,one; do
		gcc -g -o prog main.c "${order%,*}.c" "${order#*,}.c"
		record_host "${order%,*}" ./prog
		push "${order%,*}"
	done
	diff <(opreport -l -n -i same '{' session:./one '}' '{' session:./two '}' 2>/dev/null) \
		<(fleet -l -n -i same '{' host:one '}' '{' host:two '}')
	assert_equal "$(fleet -l -n -i same '{' host:one '}' '{' host:two '}' | wc -l)" 2
}
