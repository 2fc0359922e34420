#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport --format=html. One browser runs all of tests/page/cases.cjs first.

load ../lib/common
load ../lib/node

page() {
	opreport --session-dir=. --format=html --output-file="$1.html" "${@:2}"
}

write_sessions() {
	local write=$OP_BUILD/tests/cli/page-session
	"$write" known <<-END
		/server 10 10 reader TIMER 0 400 main;parse;copy
		/server 10 10 reader TIMER 1 150 main;parse
		/server 10 11 writer TIMER 2 200 main;send;copy
		/client 20 20 client TIMER 3 250 main;walk;walk;walk
		/client 20 20 client FAULTS 3 7 main;touch
	END
	"$write" waits <<-END
		/server 10 10 server TIMER 0 100 main;parse
		/server 10 10 server OFF_CPU 0 300000 main;lock;schedule;__schedule
	END
	"$write" old <<-END
		/server 10 10 server TIMER 0 10 main;grown
		/server 10 10 server TIMER 0 60 main;shrunk
		/server 10 10 server TIMER 0 30 main;gone
	END
	"$write" new 50 <<-END
		/server 30 30 server TIMER 9 100 main;grown
		/server 30 30 server TIMER 9 80 main;shrunk
		/server 30 30 server TIMER 9 20 ?;stray
	END
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	write_sessions
	page known session:known
	page waits session:waits
	page difference '{' session:old '}' '{' session:new '}'
	page absolute --absolute '{' session:old '}' '{' session:new '}'
	operf --session-dir=. "$(workload lines)" 1
	page lines
	cp "$(workload odd-names)" '<img src=x>&amp;'
	operf --session-dir=. --callgraph './<img src=x>&amp;' 0.5
	page odd
	NODE_PATH=${OP_NODE_MODULES:-$(node_modules)} node "$OP_TOP/tests/page/cases.cjs" 3>&-
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

passes() {
	assert_equal "$(<"$1.result")" ok
}

@test "the table has self and total, and sorts" { passes table; }
@test "callers and callees count recursion once" { passes calls; }
@test "the flame graph zooms and inverts" { passes zoom; }
@test "a search marks functions, and counts each stack once" { passes search; }
@test "the keyboard alone will do" { passes keyboard; }
@test "a process, a thread or an event can be chosen" { passes filters; }
@test "running and waiting are shown apart, or as wall time" { passes waits; }
@test "a range can be dragged on the timeline" { passes timeline; }
@test "a difference shows what grew and what vanished" { passes difference; }
@test "an absolute difference shows time, the largest change first" { passes absolute; }
@test "losses and short stacks are shown" { passes faults; }
@test "it is light or dark, and fits a laptop" { passes themes; }
@test "hot code has source and assembly, without stacks too" { passes code; }
@test "odd names stay text" { passes names; }
@test "no script runs but the page's own" { passes policy; }

@test "the page is valid UTF-8" {
	iconv -f UTF-8 -t UTF-8 odd.html >/dev/null
}

@test "the threshold says which functions have their code in the page" {
	grep -q '"instructions"' odd.html
	run -0 opreport --session-dir=. --format=html --threshold=90
	refute_contains "$output" '"instructions"'
}
