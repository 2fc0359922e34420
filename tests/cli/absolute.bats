#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# opreport --absolute, --per and --fail-if-slower. All sessions but MariaDB's are
# written by stack-session.c, so every count is known.
# shellcheck disable=SC2154 # run sets $stderr
load ../lib/common
load ../lib/mariadb

# image FILE FUNCTION...: builds it, and lists each function's place in FILE.at.
# One whose name begins with _ is stripped.
image() {
	local name
	for name in "${@:2}"; do
		[[ $name == _* ]] || echo ".globl $name"
		echo ".type $name,%function; $name: .cfi_startproc; .zero 16; .cfi_endproc; .size $name,16"
	done | gcc -shared -nostdlib -Wl,--build-id -x assembler -o "$1" -
	nm -t d "$1" | awk -v file="$PWD/$1" '{ print $3, file ":" $1 + 4 }' >"$1.at"
	strip "$1"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir next
	image prog main parse scan.isra.0 seek _a _b _c
	image next/prog-2 _pad seek scan.constprop.1 scan.cold parse _c _b main _a
}

setup() {
	enter_scratch
	mkdir oprofile_data
	PROG=$BATS_FILE_TMPDIR/prog
}

teardown() {
	mariadb_stop
}

# session NAME 'COUNT FUNCTION...'...: of $PROG. Other lines pass as they are.
session() {
	printf '%s\n' "${@:2}" | awk -v prog="$PROG" 'NR == FNR { at[$1] = $2; next }
		/^[0-9]/ { for (i = 2; i <= NF; i++) $i = at[$i]; $1 = $1 " 1 " prog } 1
	' "$PROG.at" - | env -C oprofile_data "$OP_BUILD/tests/cli/stack-session" 3
	mv oprofile_data/samples/{current,"$1"}
}

# runs NAME SCAN/PARSE...: a session NAME1, NAME2... for each pair of counts.
runs() {
	local pair n=0
	for pair in "${@:2}"; do
		session "$1$((++n))" "${pair%/*} main scan.isra.0" "${pair#*/} main parse"
	done
}

label() {
	opcontrol --config=daemonrc --session-dir=oprofile_data --session="$1" --label "$2"
}

# compare BEFORE AFTER OPTION...
compare() {
	opreport --absolute '{' "session:$1" '}' '{' "session:$2" '}' "${@:3}"
}

# rows BEFORE AFTER OPTION...: "SYMBOL<CALLER=MS>MS" for each, with * beyond the noise.
rows() {
	compare "$@" --format=json 2>/dev/null | jq -r '[.rows[] |
		"\(.symbol // "" | sub("@.*"; ""))\(if .caller then "<" + .caller else "" end)" +
		"=\(.before / 1e6)>\(.after / 1e6)\(if .beyond_noise then "*" else "" end)"] | join(" ")'
}

# gate STATUS BEFORE AFTER OPTION...
gate() {
	run "-$1" --separate-stderr compare "${@:2}" --fail-if-slower=5
}

# refused MESSAGE BEFORE AFTER OPTION...
refused() {
	gate 1 "${@:2}"
	assert_contains "$stderr" "$1"
	assert_equal "$output" ''
}

@test "time is compared at any rates, the largest change first, with a total" {
	session a '900 main scan.isra.0' '100 main parse'
	session b 'event TIMER 250000 0' '400 main parse' '200 main seek'
	assert_equal "$(rows a b)" 'scan=900>0* seek=0>50* parse=100>100'
	assert_equal "$(rows a b -t 10)" 'scan=900>0*'
	assert_equal "$(rows a b -e scan)" 'seek=0>50* parse=100>100'
	run -0 --separate-stderr compare a b -n
	[[ ${lines[0]} =~ ^\ +900ms\ +0\ +-900ms\ +-100.0%\ +[0-9.]+ms\ \*\ prog\ +scan$ ]]
	[[ ${lines[3]} =~ ^\ +1s\ +150ms\ +-850ms\ +-85.0%\ .*\(total\)$ ]]
	run -0 --separate-stderr compare a b --format=csv
	assert_contains "${lines[0]}" 'kind,image,symbol,mangled,file,caller,group,slower,event,measure,unit,before,after,'
	assert_contains "${lines[1]}" "symbol,$PROG,scan,scan,,,,0,TIMER,running,nanoseconds,900000000,0,-900000000,-100,"
}

@test "--per divides each session by its own work, in every format" {
	runs a 1000/100 3000/300
	session b '1000 main parse' '500 main seek'
	label a1 queries=10
	label a2 queries=30
	label b queries=100
	assert_equal "$(rows a1,a2 b --per=queries)" 'scan=100>0* seek=0>5* parse=10>10'
	assert_equal "$(compare a1,a2 b --per=queries --format=folded | paste -sd '|')" \
		'prog;main;parse 10000000 10000000|prog;main;scan 100000000 0|prog;main;seek 0 5000000'
	compare a1,a2 b --per=queries --format=pprof -o diff.pb.gz
	run -0 go tool pprof -top -unit=ms -symbolize=none diff.pb.gz
	[[ $output =~ \ -100ms\ [^$'\n']*\ scan ]]
	compare a1,a2 b --per=queries --format=html | grep -q '"per":"queries"'
}

@test "a side may be patterns, directories, archives or saved profiles" {
	local n
	runs a 100/10 200/10 600/10
	runs b 50/10
	assert_equal "$(rows 'a*' b1 -i scan)" 'scan=300>50'
	assert_equal "$(rows 'a*' b1 -i scan session-exclude:a3)" 'scan=150>50'
	for n in 1 2; do
		mkdir -p "run$n/samples"
		cp -r "oprofile_data/samples/a$n" "run$n/samples/current"
		oparchive --session-dir="run$n" -o "tree$n"
		opreport --format=profile -o "a$n.profile" "session:a$n"
	done
	assert_equal "$(rows './run*' b1 -i scan)" 'scan=150>50'
	for n in 'archive:tree1 archive:tree2' 'archive:tree*' 'profile:a?.profile'; do
		read -ra words <<<"$n"
		run -0 opreport --absolute --format=folded \
			'{' "${words[@]}" '}' '{' session:b1 '}'
		assert_contains "$output" 'prog;main;scan 150000000 50000000'
	done
	refused "has no session 'c*'" 'c*' b1
	refused 'cannot open ./nowhere' a1 ./nowhere
}

@test "functions pair up across builds, stripped ones through their callers" {
	session a '500 main scan.isra.0' '300 main parse _a' '20 main seek _b' '30 main seek _c'
	PROG=$BATS_FILE_TMPDIR/next/prog-2
	session b '490 main scan.constprop.1' '20 main scan.cold' '900 main parse _a' \
		'20 main seek _b' '35 main seek _c'
	assert_equal "$(rows a b)" 'func<parse=300>900* scan=500>510 <seek=50>55'
	assert_contains "$(compare a b --format=folded)" 'prog-2;main;scan 500000000 510000000'
	gate 3 a b
	assert_contains "$stderr" '[below parse] of prog-2: running 300ms -> 900ms (+200.0%)'
}

@test "the gate fails on a tenth more of the whole, or of one function" {
	runs a 1000/3000 1015/3040 990/2980
	runs whole 1400/3010 1420/3030 1385/2970
	runs part 1100/3010 1115/3030 1090/2970
	for after in 'whole*' 'part*'; do
		gate 3 'a*' "$after"
		assert_contains "$stderr" '  scan of prog: running'
		refute_contains "$stderr" parse
	done
	gate 3 'a*' 'part*' --format=json
	assert_equal "$(jq -c '[.gate.slower, (.rows[] | select(.slower).symbol)]' <<<"$output")" '[true,"scan"]'
	run -0 compare 'a*' 'part*' --fail-if-slower=15
	gate 3 a1 whole1
	gate 0 'whole*' 'a*'
}

@test "the gate sees through a machine whose speed varies" {
	runs a 2000/2000 2300/2300 1800/1800
	runs same 2400/2400 2000/2000 2200/2200
	runs slow 2200/2000 2530/2300 1980/1800
	gate 0 'a*' 'same*'
	assert_contains "$stderr" 'a smaller slowdown can pass'
	gate 3 'a*' 'slow*'
}

@test "the gate passes time that only moved, and growth in a trifle" {
	session a '5000 main scan.isra.0' '5000 main parse' '50 main'
	session moved '5000 main seek' '5000 main parse' '50 main'
	session trifle '5000 main scan.isra.0' '5000 main parse' '250 main'
	gate 0 a moved
	gate 0 a trifle
}

@test "the gate judges blocked time, but not the wait for a CPU" {
	local blocked='event OFF_CPU 1000 1' preempted='event OFF_CPU 1000 2'
	session a '1000 main parse' "$blocked" '1000000 main seek'
	session stuck '1000 main parse' "$blocked" '4000000 main seek'
	session crowded '1000 main parse' "$blocked" '1000000 main seek' "$preempted" '3000000 main parse'
	session eager '1300 main parse' "$blocked" '100000 main seek'
	gate 3 a stuck
	assert_contains "$stderr" '  seek of prog: blocked 1s -> 4s'
	[[ ${lines[-1]} =~ ^\ +2s\ +5s\ .*\ wall\ +\(total\)$ ]]
	gate 0 a crowded
	[[ $output =~ \+3s\ [^$'\n']*preempted ]]
	gate 0 a eager
	assert_contains "$(compare a stuck --format=folded)" 'prog;main;seek 1000000000 4000000000'
}

@test "sides that cannot be compared are an error, never a pass" {
	local value
	runs a 1000/1000 1000/1000
	runs few 30/30 200/200 210/200
	session faults 'event page-faults 100 0' '2000 main parse'
	session waits '2000 main parse' 'event OFF_CPU 1000 1' '5000 main seek'
	session lossy '1000 main parse' 'lost 1000'
	refused 'did not record the event' a1 faults
	refused 'did not record the event OFF_CPU' a1 waits
	refused 'too few samples to judge' few1 few1
	refused 'too few samples to judge' few2 few3
	refused 'lost 50% of its samples' a1 lossy
	label a1 queries=5
	refused "a2: it has no label 'queries'" a1 a2 --per=queries
	for value in many 0 -3 5x nan inf; do
		label a2 "queries=$value"
		refused "'$value', which is not a number above zero" a1 a2 --per=queries
	done
	refused 'no sample is in the selected symbols' a1 a2 -i sacn
	refused 'cannot show a difference' a1 a2 --format=callgrind
	refused 'incompatible with --sort' a1 a2 -s symbol
	refused "'-1' is not a percentage" a1 a2 --fail-if-slower=-1
	run -1 opreport --fail-if-slower=5 session:a1
	assert_contains "$output" 'needs two profiles'
}

# queries NAME COUNT: records that many look-ups by a column, as a session.
# The gate refuses losses, so the buffer outlasts a stall of half a second.
queries() {
	local control=(opcontrol --config=daemonrc "--session-dir=$PWD/oprofile_data")
	"${control[@]}" --start --pid="$MARIADB_PID" --callgraph=64 --cpu-buffer-size=512 3>&-
	seq -f "select id from sbtest.sbtest1 where pad = '%g';" "$2" |
		mariadb --no-defaults --socket="$MARIADB_DIR/socket" --user=root
	"${control[@]}" --shutdown
	"${control[@]}" --label "queries=$2"
	"${control[@]}" --save="$1"
}

@test "MariaDB: the gain from a missing index is the scan" {
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	queries before 800
	mariadb_sql 'create index by_pad on sbtest.sbtest1 (pad)'
	queries after 12000
	run -0 --separate-stderr compare before after --per=queries --fail-if-slower=5 -t 3
	echo "$output"
	compare before after --per=queries --format=json >report
	jq -e '.totals[0].change_percent < -80' report
	jq -e '.rows[0] | .beyond_noise and .change_percent < -90' report
	# Nearly all of that function's time was in the scan of the table.
	top=$(jq -r '.rows[0].mangled // .rows[0].symbol' report)
	opreport --format=folded -i "$top" session:before |
		awk '{ all += $NF } /;rr_sequential;|::ha_rnd_next;/ { scan += $NF } END { exit !(scan > 0.9 * all) }'
}

@test "--by has a column of its own, with or without symbols" {
	runs a 1000/1000 2000/1000
	run -3 --separate-stderr compare a1 a2 --by=command -l --fail-if-slower=5
	assert_contains "$(tr -s ' ' <<<"$output")" 'noise command image name symbol name'
	assert_contains "$(tr -s ' ' <<<"$output")" '* prog prog scan'
	assert_contains "$stderr" 'scan of prog in command prog:'
	run -0 --separate-stderr compare a1 a2 --by=command
	assert_contains "$(tr -s ' ' <<<"$output")" $'noise command\n'
}

@test "one short session a side shows a tenth more in a hot function" {
	runs a 1800/200 1980/200 1840/210 1100/1100 1210/1100 1170/1100
	gate 3 a1 a2
	assert_contains "$stderr" '  scan of prog: running'
	gate 0 a1 a3
	session busy '1850 main scan.isra.0' '200 main parse' '60 main seek'
	gate 0 a1 busy
	gate 3 a4 a5
	gate 0 a4 a6
	assert_contains "$stderr" 'scan grew by 6.36%, but that is within its noise'
}
