# SPDX-License-Identifier: GPL-2.0-or-later
# Sessions of known stacks, written by tests/cli/stack-session.c.

# image FILE FUNCTION...: a library whose functions follow each other, 16 bytes each.
image() {
	local name
	for name in "${@:2}"; do
		printf '.type "%s",%%function\n"%s": .zero 16\n.size "%s",16\n' "$name" "$name" "$name"
	done | gcc -shared -nostdlib -x assembler -o "$1" -
}

# session SEPARATE 'COUNT TID APPLICATION FRAME...'...: frames are keys of AT, or literal.
session() {
	local line
	rm -rf oprofile_data
	mkdir oprofile_data
	for line in "${!AT[@]}"; do echo "$line ${AT[$line]}"; done >places
	printf '%s\n' "${@:2}" | awk 'NR == FNR { at[$1] = $2; next } {
		for (i = 3; i <= NF; i++)
			$i = $i ~ /^cut:/ ? $i : "../" ($i in at ? at[$i] : $i)
		print
	}' places - | env -C oprofile_data "$OP_BUILD/tests/cli/stack-session" "$1"
}

folded() {
	opreport --format=folded "$@" 2>/dev/null | paste -sd '|'
}
