#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Node.js and Java, on programs in which heavy() does three times light()'s work.
load ../lib/common
load ../lib/recorder
load ../lib/generated

setup() {
	use_recorder operf
	cat >split.js <<-'END'
		function light(n) { let x = 1; while (n--) x = Math.imul(x, x) + n | 0; return x; }
		function heavy(n) { let x = 1; while (n--) x = Math.imul(x, x) + n | 0; return x; }
		while (process.cpuUsage().user < 1.5e6) globalThis.x = light(1e6) + heavy(3e6);
	END
	cat >Split.java <<-'END'
		class Split {
			static volatile long x;
			static long light(int n) { long x = 1; while (n-- > 0) x = x * x + n; return x; }
			static long heavy(int n) { long x = 1; while (n-- > 0) x = x * x + n; return x; }
			public static void main(String[] args) throws Exception {
				for (int i = 0; i < 3000; i++) x = light(100000) + heavy(300000);
				if (args.length > 0)
					new ProcessBuilder("jcmd", "" + ProcessHandle.current().pid(),
						"Compiler.perfmap").start().waitFor();
			}
		}
	END
	node=(node --no-turbo-inlining)
	java=(java -XX:-Inline -XX:+UnlockDiagnosticVMOptions)
}

teardown() {
	remove_maps
}

# Each tier of a compiler has its own name for a function.
check_split() {
	operf --session-dir="$SESSION" "$@"
	remove_maps
	rm -f jit-*.dump
	rows=$(generated_rows | sed -E 's/(anon \([^)]*\)).*(light|heavy).*/\1 \2/')
	assert_part light 25 8 "$rows"
	assert_part heavy 73 10 "$rows"
}

@test "node --perf-basic-prof" {
	check_split "${node[@]}" --perf-basic-prof split.js
}

@test "node --perf-prof" {
	check_split "${node[@]}" --perf-prof split.js
}

@test "java -XX:+DumpPerfMapAtExit" {
	javac Split.java
	check_split "${java[@]}" -XX:+DumpPerfMapAtExit Split
}

@test "jcmd Compiler.perfmap" {
	javac Split.java
	check_split "${java[@]}" Split jcmd
}

@test "a runtime that wrote no names gets its flag named" {
	javac Split.java
	operf --session-dir="$SESSION" sh -c 'node split.js; java Split'
	assert_part 'symbols)' 100 0 "$(generated_rows)"
	assert_contains "$(<report.err)" 'run node with --perf-prof'
	assert_contains "$(<report.err)" -XX:+DumpPerfMapAtExit
}
