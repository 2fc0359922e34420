# SPDX-License-Identifier: GPL-2.0-or-later
# Sessions with samples at chosen places of a file, which need not run here.

# address_of FILE SYMBOL
address_of() {
	readelf -sW "$1" | awk -v name="$2" '$8 == name { print "0x" $2; exit }' | grep .
}

# place_samples FILE ADDRESS...: makes ./samples anew, with one sample at each.
place_samples() {
	local file=$1 address segments offset start size
	shift
	segments=$(readelf -lW "$file" 2>/dev/null | awk '$1 == "LOAD" { print $2, $3, $5 }')
	rm -rf samples
	for address; do
		while read -r offset start size; do
			((address < start || address >= start + size)) ||
				echo "$((address - start + offset)) 1"
		done <<<"$segments"
	done | "$OP_BUILD/tests/cli/kernel-session" "$(realpath "$file")"
}

# placed_rows [OPTION]...: "NAME=COUNT ...", by name.
placed_rows() {
	opreport --session-dir=. --symbols "$@" 2>placed.err |
		awk '/^[0-9]+ +[0-9]/ { count = $1; $1 = $2 = ""; print substr($0, 3) "=" count }' |
		LC_ALL=C sort | paste -sd ' '
}

# nameless ADDRESS: the name of the function there, once its symbol is gone.
nameless() {
	printf 'func@0x%x' "$1"
}
