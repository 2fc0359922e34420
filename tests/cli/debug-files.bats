#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Debug files: their forms, their faults, and debuginfod.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/debug

setup() {
	enter_scratch
	export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy='*'
}

teardown() {
	[[ -z ${server-} ]] || kill "$server"
}

# serve KIND FILE: offers it under the build id of ./prog.
serve() {
	install -D "$2" "served/buildid/$(build_id prog)/$1"
	export DEBUGINFOD_URLS=file://$PWD/served
}

@test "debug files in zlib and zstd give names, lines and inlined functions" {
	for packing in zlib-gnu zlib zstd; do
		build_marked gcc -g3
		split_off --compress-debug-sections=$packing
		file_by_id prog.debug
		assert_quietly "$INLINED_ROWS" rows --inlines --root root
		assert_contains "$(opreport -dg --root root)" second.c:8
	done
	assert_contains "$(readelf -t prog.debug)" ZSTD
}

@test "--image-path finds a debug file or an unstripped copy, also for an archive" {
	build_marked gcc -g
	cp prog whole
	split_off
	local id name
	id=$(build_id prog)
	for name in prog.debug "${id:2}.debug" prog; do
		rm -rf given archive
		install -D prog given/a/prog
		install -D prog given/z/prog
		install -D whole "given/deep/$name"
		assert_quietly "$INLINED_ROWS" rows --inlines --image-path=given
		oparchive -o archive --image-path=given
		assert_quietly "$PLAIN_ROWS" rows archive:archive
	done
	rm given/deep/prog
	cp /bin/true given/prog.debug
	assert_contains "$(rows --image-path=given 2>&1)" 'passed over given/prog.debug'

	objcopy --add-gnu-debuglink=whole prog
	mv whole given/deep
	pauses prog | sample prog
	assert_quietly "$PLAIN_ROWS" rows --image-path=given
}

@test ".gnu_debugdata adds to the dynamic symbols" {
	build_marked gcc -rdynamic
	split_off
	objcopy -S --keep-symbol=first prog.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz prog
	pauses prog | sample prog
	assert_quietly "$PLAIN_ROWS" rows

	truncate -s 100 mini.xz
	objcopy --update-section .gnu_debugdata=mini.xz prog
	pauses prog | sample prog
	run -0 --separate-stderr rows
	assert_contains "$stderr" 'passed over the .gnu_debugdata'
	assert_contains "$output" '4 second'
}

@test "a debug file with the build id but not the layout is passed over" {
	build_marked gcc -g -Wl,--build-id=0xabcdef12 -Dfirst=wrong -falign-functions=256
	place=$(file_by_id prog)
	build_marked gcc -g -Wl,--build-id=0xabcdef12 -rdynamic
	split_off
	run -0 --separate-stderr rows --root root
	refute_contains "$output" wrong
	assert_contains "$output" '4 second'
	assert_contains "$stderr" "passed over root${place#"$PWD/root"}"
}

@test "a cut, corrupt or huge debug file leaves the image's own symbols" {
	build_marked gcc -g3 -rdynamic
	split_off --compress-debug-sections=zstd
	place=$(file_by_id prog.debug)
	truncate -s 2000 "$place"
	run -0 --separate-stderr rows --inlines --root root
	assert_contains "$output" '4 second'
	assert_contains "$stderr" 'passed over'

	# Claim that a section unpacks to a terabyte, and then damage its stream.
	offset=$(objdump -h prog.debug | awk '$2 == ".debug_str" { print $6 }')
	for at in 13 24; do
		cp prog.debug "$place"
		printf '\1' | dd of="$place" bs=1 seek=$((0x$offset + at)) conv=notrunc
		run -0 --separate-stderr rows --inlines --root root
		assert_equal "$output" "$PLAIN_ROWS"
		assert_contains "$stderr" 'cannot read the source lines'
	done

	objcopy --add-gnu-debuglink=prog.debug prog
	pauses prog | sample prog
	truncate -s 1T prog.debug
	run -0 --separate-stderr rows
	assert_contains "$output" '4 second'
	assert_contains "$stderr" "passed over $PWD/prog.debug"
}

@test "a crash on the DWARF leaves the image's own symbols" {
	build_marked gcc -g
	echo 'int dwarf_get_units(void) { __builtin_trap(); }' | gcc -shared -fPIC -xc -o crash.so -
	LD_PRELOAD=$PWD/crash.so run -0 --separate-stderr rows --inlines
	assert_equal "$output" "$PLAIN_ROWS"
	assert_contains "$stderr" "passed over the debug information of $PWD/prog"
}

@test "no linker lets discarded code lend its lines or inlined functions" {
	{
		echo 'volatile int v; static inline void dead(void) { v++; } void unused(void) {'
		yes 'dead();' | head -1000
		echo '}'
	} >unused.h
	for flags in -gdwarf-{4,5}' -fuse-ld='{bfd,gold}; do
		# shellcheck disable=SC2086
		build_marked gcc $flags -include unused.h -ffunction-sections -Wl,--gc-sections,-z,muldefs
		assert_quietly "$INLINED_ROWS" rows --inlines
		refute_contains "$(opreport -dg)" unused.h
	done
}

@test "a kernel that the symbol filter leaves out is not said to lack lines" {
	mkdir oprofile_data
	printf '%s\n' '0 16 one' '16 16 two' '4 1' | env -C oprofile_data "$OP_BUILD/tests/cli/kernel-session" /none abcd
	run -0 opreport -lg
	assert_contains "$output" 'has no source lines'
	run opreport -lg -e one
	refute_contains "$output" 'has no source lines'
}

@test "debuginfod gives a debug file, sources, and an image that is gone" {
	build_marked gcc -g
	split_off
	serve debuginfo prog.debug
	serve executable prog
	serve "source$PWD/second.c" second.c
	rm prog prog.debug second.c
	assert_quietly "$INLINED_ROWS" rows --inlines
	run -0 --separate-stderr opannotate -s -i second
	assert_contains "$output" 'void second(void)'
	refute_contains "$stderr" second.c
	assert_contains "$(opannotate -a -i second)" ret

	oparchive -o out
	unset DEBUGINFOD_URLS
	assert_quietly "$INLINED_ROWS" rows --inlines archive:out
}

@test "an image from debuginfod needs more than the build id" {
	build_marked gcc -Wl,--build-id=0xabcdef12 -Dfirst=wrong -falign-functions=256
	serve executable prog
	build_marked gcc -Wl,--build-id=0xabcdef12
	rm prog
	run -0 --separate-stderr rows
	assert_equal "$output" '11 (no symbols)'
	assert_contains "$stderr" 'passed over'
}

@test "a silent debuginfod server costs one warning and one request" {
	build_marked gcc -g
	split_off
	cp -r oprofile_data/samples/{current,old}
	python3 -uc 'import socket
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1])
held = []
while True:
    held.append(listener.accept())
    print("request")' >log 3>&- &
	server=$!
	wait_until test -s log
	DEBUGINFOD_URLS=http://127.0.0.1:$(head -1 log) DEBUGINFOD_TIMEOUT=1 \
		run -0 --separate-stderr opreport -l '{' session:old '}' '{' '}'
	assert_equal "$(grep -c 'cannot fetch from' <<<"$stderr")" 1
	assert_equal "$(grep -c request log)" 1
}

# random_addresses SYMBOLS: 2,000 in the functions of that file, by a fixed seed.
random_addresses() {
	nm -S --defined-only "$1" | python3 -c 'import random, sys
symbols = [line.split() for line in sys.stdin]
code = {at for s in symbols if len(s) == 4 and s[2] in "tTW"
        for at in range(int(s[0], 16), int(s[0], 16) + int(s[1], 16))}
for address in random.Random(4).sample(sorted(code), 2000):
    print("%x" % address)'
}

# check_against_addr2line IMAGE SYMBOLS. An alias of the same function agrees.
check_against_addr2line() {
	random_addresses "$2" | sort >addresses
	sample "$1" <addresses
	opreport -dg --format=json | jq -r '.rows[] | .mangled as $name | .details[] |
		"\(.address[2:]) \($name) \(.file // "??" | sub(".*/"; "")):\(.line // 0)"' | sort >ours
	sed 's/^/0x/' addresses | llvm-symbolizer --obj="$2" --no-inlines --no-demangle --output-style=JSON |
		jq -r '.Symbol[0] as $at | "\(.Address[2:]) \($at.FunctionName) \($at.FileName |
			sub(".*/"; "") | sub("^$"; "??")):\($at.Line)"' | sort >theirs
	assert_equal "$(wc -l <ours)" 2000
	nm --defined-only "$2" | sed 's/@.*//' >symbols
	paste ours theirs | awk 'NR == FNR { at[$3] = at[$3] " " $1; next } {
		sub(/@.*/, "", $5)
		same = 0
		for (n = split(at[$2], own); n; n--)
			same = same || index(at[$5], own[n])
		if ($1 != $4 || !same || $3 != $6) { print; wrong = 1 }
	} END { exit wrong }' symbols -
}

@test "2,000 addresses of python3.11-dbg have llvm-symbolizer's function and line" {
	check_against_addr2line /usr/bin/python3.11-dbg /usr/bin/python3.11-dbg
}

@test "2,000 addresses of libc have llvm-symbolizer's function and line" {
	libc=$(gcc -print-file-name=libc.so.6)
	id=$(build_id "$libc")
	check_against_addr2line "$libc" "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
}

@test "sources that are gone cost one warning for all" {
	build_marked gcc -g
	rm ./*.[ch]
	run -0 oparchive --session-dir=oprofile_data -o out --sources
	assert_contains "$output" 'source files are left out; the first: cannot read'
	assert_equal "${#lines[@]}" 1
	run -0 --separate-stderr opannotate -s --session-dir=oprofile_data
	assert_equal "$(wc -l <<<"$stderr")" 1
	assert_contains "$stderr" first.c
	assert_contains "$stderr" second.c
}
