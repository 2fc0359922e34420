# SPDX-License-Identifier: GPL-2.0-or-later
# Instructions per sample in a guest, where icount/measure runs the module, perf
# and samply in turn.
# shellcheck disable=SC2154

# An instruction takes 16 ns, so that a flush has as many samples as on a real
# machine, and few instructions lie between them.
ICOUNT_SHIFT=4
ICOUNT_SAMPLY=${XDG_CACHE_HOME:-$HOME/.cache}/oprofile/samply

icount_can_have_samply() {
	[[ -x $ICOUNT_SAMPLY/bin/samply ]] || command -v micromamba >/dev/null
}

row icount-flat 'guest instructions per sample' 'ratio<=0.5'
row icount-flat-running "the same, without perf's pass as it ends"
row icount-flat-interrupt 'of those, in the interrupt'
row icount-stacks 'guest instructions per stack, unwound' 'ratio<=0.2'
row icount-stacks-interrupt 'of those, in the interrupt'
row icount-stacks-record "the same, without perf's unwinding"
if icount_can_have_samply; then
	row icount-samply "guest instructions per stack; samply's"
	row icount-samply-interrupt 'of those, in the interrupt'
fi
row icount-idle "idle daemon's wake-ups per minute" 'ours<=12'

# Prints the figures of icount/measure.
icount_boot() {
	local top=${here%/tests/bench} build=${OP_BUILD:?make bench sets it} samply=() shares=()
	# shellcheck source=../lib/build.bash
	source "$top/tests/lib/build.bash"
	need_root 'the rows of icount'
	if icount_can_have_samply; then
		samply=("$ICOUNT_SAMPLY/bin/samply") shares=(-r "$ICOUNT_SAMPLY")
		[[ -x ${samply[0]} ]] ||
			quietly micromamba create -y -p "$ICOUNT_SAMPLY" -c conda-forge samply
	else
		say 'no micromamba to install samply with: its rows are left out'
	fi
	build_for_guest 6.12
	quietly "$top/tests/guest/build-module" "$here/icount/meter.c" \
		"$("$top/tests/guest/kernel-headers" 6.12)" "$build/tests/bench/meter"
	mariadb_create "$PWD/db"
	in_guest 6.12 -i "$ICOUNT_SHIFT" -c 1 -m 2048 -t 900 "${shares[@]}" -- \
		"$here/icount/measure" "$build/tests/bench/meter/meter.ko" "$PWD/db" \
		"${samply[@]}" 2>log || { cat log >&2; return 1; }
}

# icount_sum NAME...: those figures, less a bare timer's handler, in instructions.
icount_sum() {
	awk -v names="$*" -v ns=$((1 << ICOUNT_SHIFT)) '{ figure[$1] = $2 }
	END {
		for (i = split(names, name); i; i--) {
			if (!(name[i] in figure)) exit 1
			sum += figure[name[i]]
		}
		print (sum - figure["bare-interrupt"]) / ns
	}' figures
}

# icount_result ROW OURS OTHER: each a list of figures.
icount_result() {
	local our_sum other_sum
	our_sum=$(icount_sum "$2")
	other_sum=$(icount_sum "$3")
	result "icount-$1" "$our_sum" "$other_sum"
}

icount_run() {
	local flat='flat-interrupt flat-recorder' perf='perf-interrupt perf-recorder'
	local stacks='stacks-interrupt stacks-recorder'
	local dwarf='dwarf-interrupt dwarf-recorder'
	(icount_boot) >figures
	icount_result flat "$flat" "$perf perf-finish"
	icount_result flat-running "$flat" "$perf"
	icount_result flat-interrupt flat-interrupt perf-interrupt
	icount_result stacks "$stacks" "$dwarf dwarf-report"
	icount_result stacks-interrupt stacks-interrupt dwarf-interrupt
	icount_result stacks-record "$stacks" "$dwarf"
	if icount_can_have_samply; then
		icount_result samply "$stacks" 'samply-interrupt samply-recorder'
		icount_result samply-interrupt stacks-interrupt samply-interrupt
	fi
	result icount-idle "$(sed -n 's/^wakeups //p' figures)" 0
}
