# SPDX-License-Identifier: GPL-2.0-or-later
# Kernel code of known names, for guests: the modules of tests/guest/hot/.

# insert PREFIX [PARAMETER]...
insert() {
	insmod "$OP_BUILD/hot/$(uname -r)/$1"/hot_?.ko "${@:2}"
}

remove_hot() {
	local module
	for module in /sys/module/hot_?; do
		[[ ! -d $module ]] || rmmod "${module##*/}"
	done
}

# Init code has symbols only while it runs, and an emulated recorder that is busy
# can take 300 ms to come for them.
insert_briefly() {
	insert "$1" linger=1
}

# Without oprofile.ko the recorder reads all of /proc/kallsyms for a new module,
# which takes an emulator seconds. It answers a request only after that.
insert_slowly() {
	insert "$1" hold=1 3>&- &
	wait_until compgen -G '/sys/module/hot_?/notes' >/dev/null
	control --status >/dev/null
	echo 0 | tee /sys/module/hot_?/parameters/hold >/dev/null
	wait $!
}

# assert_hot REPORT FUNCTION...: each has samples. Each is where another was, so
# a name that went to the wrong code would leave one with none.
assert_hot() {
	awk -v names="${*:2}" '{ count[$NF] += $1 } END {
		for (i = split(names, name); i; i--)
			if (count[name[i]] < 8)
				exit 1
	}' <<<"$1" || fail "expected samples for each of: ${*:2}" "$1"
}
