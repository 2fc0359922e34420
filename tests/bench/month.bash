# SPDX-License-Identifier: GPL-2.0-or-later
# A simulated month of a busy 64-CPU server, or DAYS of it. perf has nothing to compare.
# MONTH_DIR, an absolute path, keeps the session, and later runs only report on it.

row month-size 'the session, MiB' 'ours<=1024'
row month-span 'its longest span, minutes' 'ours<=60'
row month-old-hour 'slowest of the earlier hours, ms' 'ours<=1000'
row month-last-hour 'report of the last hour, ms' 'ours<=1000'
row month-whole 'report of all of it, ms'

# month_hour START: the time for a report of the hour from that second on.
month_hour() {
	seconds opreport --session-dir=. -l "since:$(date -u -d "@$1" +%FT%TZ)" \
		"until:$(date -u -d "@$(($1 + 3600))" +%FT%TZ)"
}

month_simulate() {
	local server libc
	server=$(command -v mariadbd)
	libc=$(ldd "$server" | awk '$1 ~ /^libc\.so/ { print $3 }')
	"${OP_BUILD:?make bench sets it}/tests/bench/month-session" "${DAYS:-31}" \
		"$server" "$libc" "$(command -v python3.11-dbg)" >made
}

month_run() {
	local start end span at time slowest whole
	mkdir -p "${MONTH_DIR:-.}"
	cd "${MONTH_DIR:-.}" || return
	[ -s made ] || month_simulate
	read -r start end span <made
	# The first report also reads the files into the page cache.
	seconds opreport --session-dir=. -l >/dev/null
	whole=$(seconds opreport --session-dir=. -l)
	# Recent hours differ from each other, so one begins at each half hour.
	for ((at = end - 5400; at >= start; at -= end - at < 8 * 3600 ? 1800 : 23 * 3600)); do
		time=$(month_hour "$at")
		awk "BEGIN { print $time }"
	done >hours
	slowest=$(sort -g hours | tail -1)
	time=$(month_hour $((end - 3600)))
	result month-size "$(du -sk samples | cut -f 1) / 1024" 0
	result month-span "$span / 60000" 0
	result month-old-hour "1000 * $slowest" 0
	result month-last-hour "1000 * $time" 0
	result month-whole "1000 * $whole" 0
}
