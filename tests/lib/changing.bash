# SPDX-License-Identifier: GPL-2.0-or-later
# Files that change, and text that moves: cases for any recorder. Each has a
# program of its own name, so that one recording serves them all.

# Writes ./changes, which runs the cases that need no privilege.
write_changes() {
	cp "$(workload edition-1)" older
	cp "$(workload edition-2)" newer
	cp "$(workload moved)" "$(workload clock)" .
	sed s/older/alias/g older >renamed # this keeps the identity
	chmod +x renamed
	cat >changes <<-'END'
		set -e
		for name in deleted upgraded rebuilt twin later; do cp older $name; done
		./deleted 0.5 &
		while [ /proc/$!/exe -ef /proc/$$/exe ]; do sleep 0.05; done
		sleep 0.2; rm deleted; wait $!
		./upgraded 0.3; cp newer new; mv new upgraded; ./upgraded 0.3
		./rebuilt 0.5; touch -r rebuilt time; cat newer >rebuilt; touch -r time rebuilt
		./rebuilt 0.3
		./twin 0.5; cat renamed >twin; ./twin 0.3
		./later 0.3
		./newer 0.3 memfd
		./clock 0.3
		for how in remap refill write other unload; do cp moved $how; ./$how 0.4 $how; done
	END
}

# The cases that need root, and so a mount namespace of their own.
write_mount_changes() {
	mkdir lower merged inside
	cp older lower/layered
	cp newer inside/contained
	cat >>changes <<-'END'
		unshare --mount sh -ec '
			mount -t tmpfs inside inside
			cp older inside/contained
			inside/contained 0.3
			mkdir inside/upper inside/work
			mount -t overlay -o lowerdir=lower,upperdir=inside/upper,workdir=inside/work \
				overlay merged
			merged/layered 0.3'
		rm lower/layered
	END
}

# functions_of IMAGE: the test's functions that have samples in it, on one line.
functions_of() {
	report --symbols --no-header "image:$1" |
		grep -owE 'older|newer|alias|hot|decoy' | sort -u | xargs
}

check_changes() {
	local how rows
	rm -f later twin
	cp renamed later
	assert_equal "$(functions_of deleted)" older
	assert_equal "$(functions_of upgraded)" 'newer older'
	assert_equal "$(functions_of rebuilt)" 'newer older'
	assert_equal "$(functions_of twin)" 'alias older'
	assert_equal "$(functions_of later)" older
	assert_equal "$(functions_of '*memfd:edition')" newer
	assert_equal "$(report --no-header image:rebuilt | grep -cE '^ +[0-9].* rebuilt$')" 2
	for how in remap refill write; do
		rows=$(report --symbols "image:$how")
		assert_that "$(samples hot "$rows") > 4 * $(samples anon "$rows")" "$rows"
	done
	assert_equal "$(functions_of other)" ''
	rows=$(report --symbols image:unload)
	assert_that "$(samples anon "$rows") > 10 * $(samples libm.so.6 "$rows")" "$rows"
	assert_contains "$(report --symbols image:clock | grep -F '[vdso]')" clock_getres
}

check_mount_changes() {
	assert_equal "$(functions_of '*/contained')" older
	assert_equal "$(functions_of '*/layered')" older
}
