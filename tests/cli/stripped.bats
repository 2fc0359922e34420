#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Code without symbols: a row for each function, and advice at the report's end.
load ../lib/common
load ../lib/recorder
load ../lib/placed
load ../lib/mariadb

setup() {
	enter_scratch
	unset DEBUGINFOD_URLS
}

teardown() {
	end_recorder
	mariadb_stop
}

# build [OPTION]...: ./full, with sixty() from SIXTY to LAST and ten() at TEN.
build() {
	gcc -D_GNU_SOURCE -O2 "$@" -o full "$OP_TOP/tests/workloads/split.c"
	SIXTY=$(address_of full sixty) TEN=$(address_of full ten)
	LAST=$((SIXTY + $(readelf -sW full | awk '$8 == "sixty" { print $3 }') - 1))
	strip -o code full
}

# The byte after sixty() is padding.
assert_bounds() {
	place_samples code "$SIXTY" "$LAST" $((LAST + 1)) "$TEN"
	assert_equal "$(placed_rows)" \
		"(no symbols)=1 $(nameless "$SIXTY")=2 $(nameless "$TEN")=1"
}

@test "bounds come from .eh_frame, with its table or without" {
	build
	assert_bounds
	build -Wl,--no-eh-frame-hdr
	assert_bounds
}

@test "bounds come from .debug_frame, compressed too" {
	build -g -gz -fno-asynchronous-unwind-tables -fno-unwind-tables
	strip --keep-section=.debug_frame -o code full
	assert_bounds
}

@test "bounds need no section headers" {
	build
	dd if=/dev/zero of=code bs=1 seek=40 count=8 conv=notrunc status=none
	dd if=/dev/zero of=code bs=1 seek=60 count=4 conv=notrunc status=none
	assert_bounds
}

@test "a function's address serves as its name in -i, listings and JSON" {
	local name
	build
	name=$(nameless "$SIXTY")
	place_samples code "$SIXTY" "$TEN"
	assert_equal "$(placed_rows -i "$name")" "$name=1"
	run -0 opannotate --session-dir=. --assembly -i "$name"
	assert_contains "$output" "<$name>"
	assert_contains "$output" ret
	assert_equal "$(opreport --session-dir=. -l -i "$name" --format=json |
		jq -c '.. | objects | select(.symbol) | [.symbol, .mangled, .size]')" \
		"[\"$name\",null,$((LAST + 1 - SIXTY))]"
}

presences() {
	opreport --session-dir=. -l --format=json "$@" '{' session:old '}' '{' '}' |
		jq -r '[.. | .presence? // empty] | sort | join(" ")'
}

@test "a difference pairs addresses only within one build" {
	build
	place_samples code "$SIXTY"
	mv samples/current old
	place_samples code "$SIXTY"
	cp -r old samples/old
	assert_equal "$(presences)" both

	mkdir earlier
	mv code earlier
	strip -R .comment -R .note.ABI-tag -o code full
	place_samples code "$SIXTY"
	cp -r old samples/old
	assert_equal "$(presences --image-path=earlier)" 'new vanished'
}

@test "advice comes only when more than 1% of the samples lack a name" {
	local named=()
	build -rdynamic
	while ((${#named[@]} < 99)); do named+=("${named[0]:-$(address_of full main)}"); done
	place_samples code "${named[@]}" "$TEN"
	assert_contains "$(placed_rows)" main=99
	assert_equal "$(<placed.err)" ''
	place_samples code "${named[@]:3}" "$TEN" "$TEN" "$SIXTY" "$LAST"
	placed_rows
	assert_contains "$(<placed.err)" '4.0% of the samples lack'
	assert_contains "$(<placed.err)" "4.0% in $PWD/code; build it without stripping"
}

# go_program OFFSET: stripped, with Go's table. OFFSET is 16 in a sound one.
go_program() {
	cat >go.s <<-END
		.globl _start
		_start: .fill 64
		.section .gopclntab, "a"
		head: .long 0xfffffff1, 0x08010000
		.quad 2, 0, _start, names - head, 0, 0, 0, index - head
		names: .asciz "main.main", "main.(*T).work"
		index: .long 0, one - index, $1, two - index, 48
		one: .long 0, 0
		two: .long 16, 10
	END
	cc -nostdlib -static -o go go.s
	local start
	start=$(address_of go _start)
	strip go
	place_samples go $((start + 15)) $((start + 16)) $((start + 47)) $((start + 48))
}

@test "a stripped Go program is named by its runtime's table, if that is sound" {
	go_program 16
	assert_equal "$(placed_rows)" '(no symbols)=1 main.(*T).work=2 main.main=1'
	go_program 8
	assert_equal "$(placed_rows)" '(no symbols)=4'
	assert_contains "$(<placed.err)" 'damaged table of Go functions'
}

@test "advice names the debug package, for dpkg and for rpm" {
	local file=/usr/sbin/mariadbd
	place_samples $file "$(readelf -h $file | awk '/Entry/ { print $4 " - 1" }')"
	mkdir -p root/usr/sbin root/var/lib/rpm
	cp --reflink=auto $file root/usr/sbin
	placed_rows --root=root
	assert_contains "$(<placed.err)" 'rpm -qf '

	mkdir -p root/var/lib/dpkg/info
	echo /opt/sbin/mariadbd >root/var/lib/dpkg/info/mariadb-other.list
	echo /sbin/mariadbd >root/var/lib/dpkg/info/unlikely:amd64.list
	placed_rows --root=root
	assert_contains "$(<placed.err)" 'install the package unlikely-dbgsym'
	assert_contains "$(<placed.err)" DEBUGINFOD_URLS
	seq 20000 >>root/var/lib/dpkg/info/unlikely:amd64.list
	placed_rows --root=root
	assert_contains "$(<placed.err)" 'install the package unlikely-dbgsym'
}

@test "Debian's stripped MariaDB has 99.5% of its samples on rows of one function" {
	local rows all
	mariadb_create "$PWD/db"
	mariadb_start "$PWD/db"
	use_recorder perf # with --pid, as the server's own user
	control --start --pid="$MARIADB_PID" --frequency=4000
	mariadb_sysbench --threads=2 --time=0 --events=1000 run >sysbench.out
	control --stop
	rows=$(report --symbols --exclude-dependent /usr/sbin/mariadbd 2>advice) ||
		fail "$(<advice)"
	all=$(samples '' "$rows")
	echo "# $all samples, $(samples '(no' "$rows") in no function" >&3
	assert_that "$all >= 1000 && $(samples '(no' "$rows") + $(samples .plt "$rows") <= 0.005 * $all"
	assert_contains "$rows" ' func@0x'
	assert_contains "$(<advice)" mariadb-server-core-dbgsym
}
