# SPDX-License-Identifier: GPL-2.0-or-later
# Reads one file of TAP for each part of tests/run, ended by "# exit STATUS",
# and prints the failures and the totals. A skipped test has failed. So has a
# part that ran no test, ran fewer than it planned, or ended badly.
function failure(text) {
	print "FAILED " part ": " text
	failed++
	blamed = 1
}

function end_part() {
	if (!ran || ran != planned)
		failure("ran " ran " of " planned " tests; exit status " status)
	else if (status != "0" && !blamed)
		failure("exit status " status)
}

FNR == 1 {
	if (NR > 1)
		end_part()
	part = FILENAME
	gsub(/.*\/|\.tap$/, "", part)
	ran = planned = blamed = 0
	status = "unknown"
}
/^1\.\.[0-9]+/ { planned += substr($1, 4) }
/^(not )?ok / {
	ran++
	if (/^not/ || tolower($0) ~ /# skip/)
		failure($0)
	else
		passed++
}
/^# exit [0-9]+$/ { status = $3 }

END {
	end_part()
	print passed + 0 " passed, " failed + 0 " failed"
	exit failed > 0
}
