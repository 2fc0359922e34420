# SPDX-License-Identifier: GPL-2.0-or-later
# A simulated month of a busy 64-CPU server, or DAYS of it. perf has nothing to compare.

row month-size 'the session, MiB'
row month-span 'its longest span, minutes'
row month-old-hour 'slowest report of an old hour, ms'
row month-last-hour 'report of the last hour, ms'

# month_hour START: the time for a report of the hour from that second on.
month_hour() {
	seconds opreport --session-dir=. -l "since:$(date -u -d "@$1" +%FT%TZ)" \
		"until:$(date -u -d "@$(($1 + 3600))" +%FT%TZ)"
}

month_run() {
	local days=${DAYS:-31} server libc end span hours time slowest
	server=$(command -v mariadbd)
	libc=$(ldd "$server" | awk '$1 ~ /^libc\.so/ { print $3 }')
	"${OP_BUILD:?make bench sets it}/tests/bench/month-session" "$days" \
		"$server" "$libc" "$(command -v python3.11-dbg)" >made
	read -r end span <made
	# The first report also reads the programs into the page cache.
	month_hour $((end - 3600)) >/dev/null
	for ((hours = 2; hours <= 24 * days; hours += hours < 8 ? 1 : 23)); do
		time=$(month_hour $((end - 3600 * hours)))
		awk "BEGIN { print $time }"
	done >hours
	slowest=$(sort -g hours | tail -1)
	time=$(month_hour $((end - 3600)))
	result month-size "$(du -sk samples | cut -f 1) / 1024" 0
	result month-span "$span / 60000" 0
	result month-old-hour "1000 * $slowest" 0
	result month-last-hour "1000 * $time" 0
}
