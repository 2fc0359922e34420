# SPDX-License-Identifier: GPL-2.0-or-later
# Sessions with one sample at each of some chosen addresses of a program.

# sample FILE: makes oprofile_data of the hexadecimal addresses on the input.
sample() {
	local file offset address
	file=$(realpath "$1")
	read -r offset address < <(readelf -lW "$file" 2>/dev/null | awk '/LOAD.* R E / { print $2, $3 }')
	rm -rf oprofile_data
	mkdir oprofile_data
	awk -v shift=$((offset - address)) '{
		for (i = n = 0; i++ < length($1);)
			n = 16 * n + index("0123456789abcdef", substr($1, i, 1)) - 1
		printf "%d 1\n", n + shift
	}' | env -C oprofile_data "$OP_BUILD/tests/cli/kernel-session" "$file"
}

# pauses FILE: the addresses of the marks of tests/cli/debug/marks.h.
pauses() {
	objdump -d "$1" | awk '$NF ~ /^(pause|yield)$/ { print substr($1, 1, length($1) - 1) }'
}

# build_marked COMPILER FLAG...: ./prog, and a session with a sample on each mark.
build_marked() {
	cp "$OP_TOP"/tests/cli/debug/* .
	"$@" -O2 -c first.c second.c
	"$@" -O2 -o prog first.o second.o
	pauses prog | sample prog
}

# rows OPTION...: "COUNT NAME" for each row, by name, on one line.
rows() {
	local session=(--session-dir=oprofile_data)
	[[ $* != *archive:* ]] || session=()
	opreport -ln "${session[@]}" --sort=symbol "$@" | sed -E 's/^([0-9]+) +[0-9.]+ +/\1 /' | paste -sd,
}

# shellcheck disable=SC2034
PLAIN_ROWS='7 first,4 second'
# shellcheck disable=SC2034
INLINED_ROWS='2 first,4 inner [inlined],3 outer [inlined],2 second'

# assert_quietly EXPECTED COMMAND...: its output, with no warning.
assert_quietly() {
	assert_equal "$("${@:2}" 2>&1)" "$1"
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# file_by_id FILE: puts it where `--root root` finds it, and prints that place.
file_by_id() {
	local id place
	id=$(build_id "$1")
	place=$PWD/root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	install -D "$1" "$place"
	echo "$place"
}

# Strips ./prog, into prog.debug, and samples the same addresses.
split_off() {
	objcopy --only-keep-debug "$@" prog prog.debug
	strip prog
	pauses prog | sample prog
}
