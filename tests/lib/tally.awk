# SPDX-License-Identifier: GPL-2.0-or-later
# Reads one file of TAP for each part of tests/run, ended by "# exit STATUS",
# and prints the failures, what was said of each, and the totals. A skipped test
# has failed. So has a part that ran no test, ran fewer than it planned, or ended
# badly.
BEGIN {
	FIRST = 9 # lines; bats begins with the assertion that failed
	LAST = 6
	WIDTH = 200
	EXPLAINED = 8 # failures; any more are only named
}

function failure(text) {
	print "FAILED " part ": " text
	failed++
	blamed = 1
}

# Prints both ends of the lines FROM to TO of this part.
function explain(from, to,    i, cut) {
	cut = to - from + 1 - FIRST - LAST
	for (i = from; i <= to && failed <= EXPLAINED; i++) {
		if (cut > 1 && i == from + FIRST) {
			print "    (" cut " more lines in " file ")"
			i += cut
		}
		print "    " substr(said[i], 1, WIDTH)
	}
}

# A failure is explained by the lines after it or, as lint's is, by those before.
function end_result() {
	if (unexplained && lines >= after)
		explain(after, lines)
	else if (unexplained)
		explain(before, lines)
	unexplained = 0
}

function end_part(    earlier) {
	end_result()
	earlier = failed
	if (!ran || ran != planned)
		failure("ran " ran " of " planned " tests; exit status " status)
	else if (status != "0" && !blamed)
		failure("exit status " status)
	if (failed > earlier)
		explain(after, lines)
}

FNR == 1 {
	if (NR > 1)
		end_part()
	part = file = FILENAME
	gsub(/.*\/|\.tap$/, "", part)
	ran = planned = blamed = lines = 0
	after = 1
	status = "unknown"
}
/^1\.\.[0-9]+/ { planned += substr($1, 4); next }
/^(not )?ok / {
	end_result()
	before = after
	after = lines + 1
	unexplained = /^not/
	ran++
	if (/^not/ || tolower($0) ~ /# skip/)
		failure($0)
	else
		passed++
	next
}
/^# exit [0-9]+$/ { status = $3; next }
!/^# [0-9]+ seconds$/ { said[++lines] = $0 }

END {
	end_part()
	print passed + 0 " passed, " failed + 0 " failed"
	exit failed > 0
}
