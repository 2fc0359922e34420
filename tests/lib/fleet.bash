# SPDX-License-Identifier: GPL-2.0-or-later
# A fleet of two shards, and the sessions of its hosts a, b and c.
# shellcheck source=clickhouse.bash
source "${BASH_SOURCE[0]%/*}/clickhouse.bash"

# record_host NAME OPERF_ARGUMENT...
record_host() {
	mkdir -p "$1"
	operf --session-dir="$1" "${@:2}" >/dev/null 2>"$1.log" || fail "$(<"$1.log")"
}

fleet_begin() {
	cd "$BATS_FILE_TMPDIR" || return
	clickhouse_begin "$PWD/servers" 2
	mkdir hosts
	record_host hosts/a -g --label role=db --label zone=east "$(workload split)" 0.4
	record_host hosts/b -g --label role=db --label zone=west sh -c \
		"$(workload split) 0.2; $(workload odd-names) 0.3; $(workload stacks) too_deep 0.1"
	record_host hosts/c --label role=web "$(workload split)" 0.3
}

# Gives the test sessions of its own, and an empty database at $URL and $URL2.
new_fleet() {
	local i
	cp -a "$BATS_FILE_TMPDIR"/hosts/[abc] .
	DATABASE=test$BATS_TEST_NUMBER${1-}
	URL="$(clickhouse_url 1)/?database=$DATABASE" URL2="$(clickhouse_url 2)/?database=$DATABASE"
	for i in 1 2; do
		[[ -f $CLICKHOUSE/$i/pid ]] || clickhouse_start $i
	done
	oparchive --create="$URL" --cluster=both >/dev/null
	oparchive --create="$URL2" --cluster=both >/dev/null
}

# push HOST [OPTION]...
push() {
	oparchive --push="$URL" --session-dir="$1" --host="$1" "${@:2}"
}

push_all() {
	local host
	for host in a b c; do push $host >/dev/null || return; done
}

fleet() {
	opreport "fleet:$URL" "$@"
}

# Adds up the lines of its input that differ only in their last word.
add_up() {
	awk '{ count = $NF; sub(/ [^ ]*$/, ""); sum[$0] += count }
		END { for (key in sum) print key, sum[key] }' | sort
}

# counts OPREPORT_ARGUMENT...: its images, its functions and its stacks.
counts() {
	local view
	for view in '' -l; do
		opreport --format=json $view "$@" 2>/dev/null | jq -r --arg view "$view" '
			.rows[] | (.images // [.])[] | .counts[] as $count |
			"\([$view, .application, .image, .symbol, $count.column]) \($count.samples)"'
	done
	opreport --format=folded "$@" 2>/dev/null
}

# assert_sum 'HOST...' [WORD]...: the fleet's counts are the sum of those hosts'.
# The words of FLEET_WORDS are for the fleet alone.
assert_sum() {
	local host
	for host in $1; do counts --session-dir="$host" "${@:2}"; done | add_up >expected
	counts "fleet:$URL" "${FLEET_WORDS[@]}" "${@:2}" | add_up >actual
	(($(wc -l <expected) >= 3)) || fail "the hosts have too little: $(<expected)" || return
	diff expected actual
}

start_proxy() {
	mkfifo proxy.port
	python3 "$OP_TOP/tests/lib/fleet-proxy.py" "$(clickhouse_port 1 1)" >proxy.port 2>proxy.log 3>&- &
	PROXY=$!
	read -r PROXY_PORT <proxy.port
}

stop_proxy() {
	[[ -z ${PROXY-} ]] || kill "$PROXY"
}

# faulty_url NAME NUMBER FAULT: see fleet-proxy.py.
faulty_url() {
	echo "http://127.0.0.1:$PROXY_PORT/$1/$2/$3/?database=$DATABASE"
}

# kill_push HOST NUMBER FAULT: fails if the push made fewer requests.
kill_push() {
	local name=$DATABASE-$1-$2-$3 pid
	oparchive --push="$(faulty_url "$name" "$2" "$3")" --session-dir="$1" --host="$1" \
		>/dev/null 3>&- &
	pid=$!
	until [[ -e $name.struck ]]; do
		kill -0 $pid 2>/dev/null || return 1
		sleep 0.02
	done
	kill -KILL $pid
	wait $pid 2>/dev/null || :
}
