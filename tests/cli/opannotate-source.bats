#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Source lines: opannotate --source, and the debug files that lines come from.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/classic

setup() {
	enter_scratch
	mkdir src
	cp "$OP_TOP"/tests/workloads/{lines.c,lines.h,work.h} src/
}

# build COMPILER FLAG...: ./lines, from relative names.
build() {
	"$1" -D_GNU_SOURCE -g "${@:2}" -o lines src/lines.c
}

record() {
	operf --frequency=4000 ./lines "${1:-0.1}" 2>operf.log
}

# The counts of a listing's lines, added up.
line_sum() {
	column_sum 1 '' "$(grep -E '^ *[0-9]+ +[0-9.e-]+ :' <<<"$1")"
}

check_known_lines() {
	local version listing count
	for version in 4 5; do
		build "$@" -gdwarf-$version
		record 0.5
		listing=$(opannotate -s -i marked)
		assert_share SIXTY 60 8 "$listing"
		assert_share THIRTY 30 8 "$listing"
		assert_share TEN 10 5 "$listing"
		assert_contains "$listing" "file : \"$PWD/src/lines.h\""
		count=$(samples marked "$(opreport -l)")
		assert_equal "$(line_sum "$listing")" "$count"
		[[ $listing =~ marked\ total:\ +$count\ 100.000 ]]
	done
}

@test "hot lines are found: gcc -O0" {
	check_known_lines gcc -O0
}

@test "hot lines are found: gcc -O2" {
	check_known_lines gcc -O2
}

@test "hot lines are found: clang -O0" {
	check_known_lines clang -O0
}

@test "hot lines are found: clang -O2" {
	check_known_lines clang -O2
}

@test "old and compressed DWARF, and a relative build directory, give lines" {
	local flags
	for flags in -gdwarf-2 -gdwarf-3 '-gz -no-pie' "-fdebug-prefix-map=$PWD=."; do
		# shellcheck disable=SC2086
		build gcc -O2 $flags
		record
		assert_share SIXTY 60 25 "$(opannotate -s -i marked)"
	done
}

@test "code that the linker discarded lends its lines to no other" {
	{
		echo 'volatile int v; void unused(void) {'
		yes 'v++;' | head -2000
		echo '}'
	} >src/unused.h
	build gcc -O2 -gdwarf-5 -include src/unused.h -ffunction-sections -Wl,--gc-sections
	record
	refute_contains "$(opreport -dg)" unused.h
}

@test "a classic session's module has lines once it is relocated" {
	mkdir modules
	printf '%s\n' 'int v;' 'void first(void) { v++; }' 'void second(void) { v--; }' >m.c
	gcc -g -O2 -c -o modules/m.ko m.c
	classic_file "$(classic_path '{kern}/m' '{kern}/m')" "$(text_offset modules/m.ko second):3"
	assert_contains "$(opannotate -s -p modules)" '3 100.000 :void second'
}

@test "a debug link is followed, but only to the file that it was made for" {
	build gcc -O2
	mkdir .debug
	objcopy --only-keep-debug lines .debug/lines.debug
	objcopy --strip-debug --add-gnu-debuglink=.debug/lines.debug lines
	record
	assert_contains "$(opreport -gl)" lines.c:
	mv .debug/lines.debug .
	assert_contains "$(opreport -gl)" lines.c:
	echo >>lines.debug
	run -0 --separate-stderr opreport -gl
	refute_contains "$output" lines.c:
	assert_contains "$stderr" "passed over $PWD/lines.debug"
}

@test "a debug file is found below --root, by build id or by link" {
	local debug=root/usr/lib/debug
	build gcc -O2 -Wl,--build-id=0xabcdef12
	mkdir -p "$debug/.build-id/ab" "$debug$PWD" "root$PWD"
	objcopy --only-keep-debug lines lines.debug
	objcopy --strip-all --add-gnu-debuglink=lines.debug lines
	record
	mv lines "root$PWD"
	mv lines.debug "$debug$PWD"
	assert_contains "$(opreport -gl --root=root)" lines.c:
	mv "$debug$PWD/lines.debug" "$debug/.build-id/ab/cdef12.debug"
	assert_contains "$(opreport -gl --root=root)" lines.c:
}

@test "samples without a line are an error, with their number and the remedy" {
	build gcc -O2 -g0
	record
	run -1 opannotate -s -i marked
	assert_contains "$output" "$(samples marked "$(opreport -l)") samples have no source line"
	assert_contains "$output" 'build with -g'
}

@test "a moved source is warned of, and found with the options named" {
	build gcc -O2
	record
	mv src moved
	run -0 --separate-stderr opannotate -s -i marked
	assert_contains "$stderr" "cannot find the source files $PWD/src/lines.c, $PWD/src/lines.h; name the tree with --search-dirs"
	refute_contains "$output" SIXTY
	run -0 --separate-stderr opannotate -s -i marked -d nowhere,moved -b "$PWD/src"
	assert_contains "$output" SIXTY
	refute_contains "$stderr" 'source file'
}

@test "a source that was cut since is warned of, and keeps its samples" {
	build gcc -O2
	record
	echo $'\e[2J' >src/lines.c
	run -0 --separate-stderr opannotate -s -i marked
	assert_contains "$stderr" "src/lines.c is newer than $PWD/lines"
	assert_contains "$output" ':\x1b[2J'
	assert_equal "$(line_sum "$output")" "$(samples marked "$(opreport -l)")"
}

@test "a FIFO or a device in a source's place is not read" {
	build gcc -O2
	record
	rm src/lines.[ch]
	mkfifo src/lines.c
	ln -s /dev/zero src/lines.h
	run -0 --separate-stderr timeout 60 opannotate -s -i marked
	assert_contains "$stderr" 'lines.c: it is not a regular file'
	assert_contains "$stderr" 'lines.h: it is not a regular file'
}

@test "filters and the threshold choose files, and leave the shares alone" {
	local option
	build gcc -O2
	record 0.3
	for option in --threshold=40 --exclude-file='*.h' --include-file=lines.c; do
		run -0 --separate-stderr opannotate -s -i marked "$option"
		refute_contains "$output" '/* TEN'
		assert_share SIXTY "$(share SIXTY "$(opannotate -s -i marked)")" 0 "$output"
	done
	run -1 opannotate -s -i absent
	assert_contains "$output" --include-symbols
}

@test "--output-dir keeps line numbers, and replaces only its own listings" {
	build gcc -O2
	record
	opannotate -s -i marked -o out
	opannotate -s -i marked -o out
	assert_equal "$(sed -n /SIXTY.\\*/= "out$PWD/src/lines.c")" "$(sed -n /SIXTY.\\*/= src/lines.c)"
	cp src/lines.c "out$PWD/src/"
	run -1 opannotate -s -i marked -o out
	assert_contains "$output" 'will not overwrite'
	cmp src/lines.c "out$PWD/src/lines.c"
}

@test "--output-dir is left by neither .. nor a link" {
	build gcc -O2 -fdebug-prefix-map="$PWD=../escape"
	record
	mkdir -p jail/out elsewhere
	opannotate -s -i marked -o jail/out -b ../escape -d .
	assert_equal "$(ls jail)" out
	grep -q SIXTY jail/out/escape/src/lines.c
	rm -r jail/out/escape
	ln -s ../../elsewhere jail/out/escape
	run -1 opannotate -s -i marked -o jail/out
	assert_equal "$(ls elsewhere)" ''
}

@test "JSON and CSV have each symbol's lines, which add up to it" {
	build clang -O2
	record
	opannotate -s --format=json >report.json
	jq -e '.report == "source" and
		all(.rows[]; .counts[0].samples == ([.details[].counts[0].samples] | add))' report.json
	jq -e '.rows[0].details | max_by(.counts[0].samples).source | test("SIXTY")' report.json
	opannotate -s --format=csv | grep -q '^detail,.*,marked,.*/src/lines.c,13,.*SIXTY'
}

@test "hot lines have colour on a terminal only, and not with NO_COLOR" {
	build gcc -O2
	record
	export TERM=xterm NO_COLOR=
	assert_contains "$(script -qec 'opannotate -s' /dev/null)" $'\e[1;31m'
	refute_contains "$(NO_COLOR=1 script -qec 'opannotate -s' /dev/null)" $'\e'
	refute_contains "$(opannotate -s)" $'\e'
}

@test "options that cannot go together are refused" {
	local options
	for options in '' '-a -o out' '-a --include-file=x' '-s -b x' '-s -m lib' \
		'-s --objdump-params=-r' '-s -o out --format=csv'; do
		# shellcheck disable=SC2086
		run -1 opannotate $options
		assert_contains "$output" --
		refute_contains "$output" 'samples directory'
	done
}
