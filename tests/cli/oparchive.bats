#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# oparchive, on sessions that are really recorded and binaries that then vanish.
load ../lib/common
load ../lib/recorder

setup() {
	use_recorder operf
	mkdir bin
	cp "$(workload split)" bin/split
}

teardown() {
	end_recorder
}

archive() {
	oparchive --session-dir="$SESSION" "$@"
}

# build OUTPUT [FLAG]...: split, from sources that the test may delete.
build() {
	mkdir -p src
	cp "$OP_TOP"/tests/workloads/{split.c,work.h} src
	cc -g -O1 -o "$@" "$PWD/bin/../src/split.c"
}

@test "an archive reports the same once the binaries and the session are gone" {
	build bin/split
	objcopy --only-keep-debug bin/split bin/split.dbg
	objcopy --strip-all --add-gnu-debuglink=bin/split.dbg bin/split
	record --separate-thread bin/split 0.2
	local expected
	expected=$(report -dg)
	assert_contains "$expected" work.h:
	archive -o out
	[[ -f out/$PWD/bin/.debug/split.dbg && ! -e out/var/lib/oprofile/sources ]]
	assert_equal "$(stat -c %Y "out/$PWD/bin/split")" "$(stat -c %Y bin/split)"
	rm -r bin "$SESSION"
	mv out moved
	assert_equal "$(opreport -dg archive:moved)" "$expected"

	oparchive -o again archive:moved
	rm -r moved
	assert_equal "$(opreport -dg archive:again)" "$expected"
}

@test "only what is selected is taken, and --list-files writes nothing" {
	cp bin/split bin/other
	record sh -c 'bin/split 0.1; bin/other 0.1'
	run -0 archive -l -o out -x bin/split
	assert_contains "$output" "$PWD/bin/split"
	refute_contains "$output" other
	[[ ! -e out ]]
	archive -o out -x bin/split
	run -0 opreport -l archive:out
	assert_equal "$output" "$(report -lx bin/split)"
	run -1 grep -r bin/other out
}

@test "archiving again counts once, and two builds at one path both survive" {
	build bin/split -Dsixty=first_build
	record bin/split 0.1
	mv "$SESSION"/samples/{current,old}
	local old new
	old=$(report -l session:old)
	assert_contains "$old" first_build
	archive -o out session:old
	build bin/split -Dsixty=second_build
	record bin/split 0.1
	new=$(report -l)
	archive -o out
	run -0 archive -o out
	assert_contains "$output" "replaced the archive's session current"
	rm -r bin "$SESSION"
	assert_equal "$(opreport -l archive:out session:old)" "$old"
	assert_equal "$(opreport -l archive:out)" "$new"
	assert_equal "$(find out -name split -type f | wc -l)" 2
}

@test "links in the output directory lead nothing out of it" {
	build bin/split
	record bin/split 0.1
	mkdir -p elsewhere "out/$PWD" out/var/lib/oprofile blocked
	ln -s "$PWD/elsewhere" "out/$PWD/bin"
	ln -s "$PWD/elsewhere" out/var/lib/oprofile/sources
	ln -s "$PWD/elsewhere" blocked/var
	run -0 archive -o out --sources
	# One or several, by whether a sample fell in the header.
	[[ $output == *'source file'@(' is'|'s are')' left out'* ]] || fail "$output"
	run -1 archive -o blocked
	assert_contains "$output" 'in the way'
	assert_equal "$(ls -A elsewhere)" ''
	rm bin/split
	assert_contains "$(opreport -l archive:out)" sixty
}

@test "--sources lets an archive annotate the same" {
	build bin/split
	record bin/split 0.1
	archive -o out --sources -x
	cmp src/work.h "out/var/lib/oprofile/sources/$PWD/src/work.h"
	local source code
	source=$(opannotate --session-dir="$SESSION" -x --source | grep -E '^ +[0-9]+ ')
	code=$(opannotate --session-dir="$SESSION" -x --assembly | grep -E '^ +[0-9]+ ')
	rm -r bin src "$SESSION"
	assert_equal "$(opannotate archive:out --source | grep -E '^ +[0-9]+ ')" "$source"
	assert_equal "$(opannotate archive:out --assembly | grep -E '^ +[0-9]+ ')" "$code"
}

@test "--sources takes the files of instructions that have no samples" {
	cat >main.c <<-'END'
		volatile long sink;
		int main(int argc, char **argv)
		{
			if (argc > 5)
		#include "cold.h"
			for (long i = 0; i < 200000000; i++)
				sink = i;
		}
	END
	echo 'sink = argv[5][0];' >cold.h
	cc -g -o bin/cold main.c
	record bin/cold
	archive -o out --sources -x
	rm main.c cold.h
	run -0 opannotate archive:out --source --assembly
	assert_contains "$output" 'sink = argv[5][0];'
}

@test "an archive's session directory is named if it is not the usual one" {
	record bin/split 0.1
	archive -o out -x
	mv out/var/lib/oprofile "out/var/my data"
	run -1 opreport archive:out/
	assert_contains "$output" "use --session-dir='/var/my data'"
	run -0 opreport archive:out --session-dir='/var/my data'
	run -1 opreport archive:bin
	assert_contains "$output" 'a tree that oparchive wrote'
}

@test "an archive of a damaged session tells of the samples that it lacks" {
	cp bin/split bin/other
	record sh -c 'bin/split 0.1; bin/other 0.1'
	total=$(samples '' "$(report)")
	find "$SESSION"/samples/current/split-* -type f -exec truncate -s -20 {} +
	run -0 archive -o out
	assert_contains "$output" 'cut short'
	run -0 opreport archive:out
	read_ledger "$output"
	assert_equal "${taken-} ${stored-}" "$total $(samples '' "$output")"
}

@test "what is private stays private" {
	record bin/split 0.1
	umask 022
	archive -o open
	assert_equal "$(stat -c %a "open/$PWD/bin/split" open/var/lib/oprofile/samples/current)" $'755\n755'
	chmod 700 bin "$SESSION/samples"
	archive -o closed
	assert_equal "$(stat -c %a "closed/$PWD/bin/split" closed/var/lib/oprofile/samples/current)" $'700\n700'
}

@test "a missing directory, and the archive being read, are refused" {
	record bin/split 0.1
	run -1 archive
	assert_contains "$output" --output-directory
	archive -o out
	run -1 oparchive -o out archive:out
	assert_contains "$output" 'in that archive itself'
	assert_equal "$(opreport -l archive:out)" "$(report -l)"
}

@test "a session is archived while it is being recorded" {
	use_recorder pid
	start_recorder
	perform bin/split 0.2
	control --dump
	archive -o out
	assert_share sixty 60 15 "$(opreport -lx archive:out bin/split)"
}
