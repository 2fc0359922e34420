#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Known stacks, recorded by a user without privilege.
load ../lib/common
load ../lib/recorder
load ../lib/stacks

setup() {
	use_recorder operf
}

teardown() {
	end_recorder
}

@test "a stack without frame pointers reaches _start" {
	check_stack_plain
}

@test "a static program needs no .eh_frame_hdr" {
	check_stack_static
}

@test "a compressed .debug_frame serves as well" {
	check_stack_debug_frame
}

@test "a thread's stack reaches clone" {
	check_stack_thread
}

@test "a stack reaches the dynamic loader's entry" {
	check_stack_loader
}

@test "a stack passes a signal at a function's first instruction" {
	check_stack_signal
}

@test "a handler on another stack is whole or marked" {
	check_stack_altstack
}

@test "a stack passes vfork" {
	check_stack_vfork
}

@test "a PLT stub has its caller" {
	check_stack_plt
}

@test "a PLT stub without unwind information has its caller" {
	check_stack_plt_undescribed
}

@test "the vDSO has its callers" {
	check_stack_vdso
}

@test "a stack passes a realigned frame" {
	check_stack_realigned
}

@test "a stack passes assembly with a DWARF expression" {
	check_stack_expression
}

@test "a coroutine's stack is whole at its start" {
	check_stack_coroutine
}

@test "a deleted program is unwound" {
	check_stack_deleted
}

@test "a stack passes generated code that keeps a frame pointer" {
	check_stack_generated
}

@test "an outer function's frame pointer is not followed" {
	check_stack_undescribed
}

@test "a garbage return address cuts the stack" {
	check_stack_garbage
}

@test "a stack of 1,000 calls is whole" {
	check_stack_deep
}

@test "a stack is cut at 1,024 frames" {
	check_stack_too_deep
}

@test "a stack of 240 KB is whole or marked" {
	check_stack_large
}

@test "a stack across untouched pages is whole or marked" {
	check_stack_untouched
}

@test "a 32-bit stack is marked" {
	check_stack_narrow
}

@test "a goroutine's stack is whole, and Go's system stack is not blamed on its tables" {
	cat >litter.go <<-'END'
		package main
		var kept []byte
		func main() {
			for i := 0; i < 30000; i++ {
				kept = make([]byte, 1<<16)
			}
		}
	END
	GOCACHE=$PWD/cache go build litter.go
	record_stacks ./litter
	(($(count_stacks '^litter;runtime.goexit[^;]*;runtime.main;main.main[; ]') > 0))
	(($(count_stacks "^litter;$CUT;runtime.systemstack") > 0))
	run report --tree
	[[ $output == *'in memory that was not copied'*"use opcontrol's module"*"Go's scheduler"* ]]
}

@test "99% of openssl's stacks are whole" {
	check_stack_openssl
}
