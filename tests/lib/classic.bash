# SPDX-License-Identifier: GPL-2.0-or-later
# Making sessions as OProfile 0.9.4 to 1.4 wrote them. Load common first.

# classic_file PATH [SETTING=N]... KEY:COUNT...: see workloads/classic-write.c.
classic_file() {
	local writer
	writer=$(workload classic-write) && mkdir -p "$(dirname "$1")" &&
		"$writer" "${@:2}" >"$1"
}

# classic_path APP IMAGE [CALLEE]: prints the path of a sample file in
# ./oprofile_data. Each argument is a file, or begins with {kern} or {anon:.
# LEAF, if it is set, is the file's name.
classic_path() {
	local parts=("${@/#\//\{root\}/}")
	echo "oprofile_data/samples/current/${parts[0]}/{dep}/${parts[1]}${3:+/{cg\}/${parts[2]}}/${LEAF:-TIMER.0.0.all.all.all}"
}

# classic_samples PROGRAM [SETTING=N]... KEY:COUNT...: those of its own code.
classic_samples() {
	classic_file "$(classic_path "$1" "$1")" "mtime=$(stat -c %Y "$1")" "${@:2}"
}

# classic_arcs PROGRAM [SETTING=N]... KEY:COUNT...: KEY is caller << 32 | callee.
classic_arcs() {
	classic_file "$(classic_path "$1" "$1" "$1")" "mtime=$(stat -c %Y "$1")" "${@:2}"
}

# text_offset FILE SYMBOL: prints how far into .text the function is.
text_offset() {
	echo $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }') - \
		0x$(objdump -h "$1" | awk '$2 == ".text" { print $4 }')))
}

# file_offset FILE SYMBOL: prints how far into FILE the function is.
file_offset() {
	echo $(($(text_offset "$@") + \
		0x$(objdump -h "$1" | awk '$2 == ".text" { print $6 }')))
}
