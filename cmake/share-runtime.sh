#!/bin/sh
# share-runtime.sh INPUT OUTPUT TABLE EXPORTS: makes every copy of the runtime in a process use the first one.
#
# A program and each of its libraries may hold a copy, but there must be one mapping table and one set of devices.
# So each function that INPUT exports becomes a jump through TABLE. That is a unique symbol, to which the dynamic linker
# gives one definition in a process, even among libraries that were opened apart. Only copies of one release may share it.
# EXPORTS gets the names for --dynamic-list. Patterns would make each link half as slow again.
set -eu
input=$1 output=$2 table=$3 exports=$4

"${NM:-nm}" --extern-only --defined-only "$input" | awk '{ print $3, "own" $3 }' > "$output.names"
awk -v table="$table" '
    BEGIN { printf ".section .data.rel.ro, \"aw\"\n.balign 8\n.type %s, @gnu_unique_object\n%s:\n", table, table }
    {
        printf ".quad %s\n.pushsection .text\n", $2
        printf ".globl %s\n.type %s, @function\n%s:\n.cfi_startproc\nendbr64\n", $1, $1, $1
        printf "mov %s@GOTPCREL(%%rip), %%r11\njmp *%d(%%r11)\n", table, 8 * (NR - 1)
        printf ".cfi_endproc\n.size %s, . - %s\n.popsection\n", $1, $1
    }
    END {
        printf ".size %s, . - %s\n", table, table
        # The note of -fcf-protection, without which a program would lose its own.
        printf ".section .note.gnu.property, \"a\"\n.balign 8\n.long 4, 16, 5\n.asciz \"GNU\"\n.long 0xc0000002, 4, 3, 0\n"
    }' "$output.names" | as --64 --noexecstack -o "$output.jumps"
"${OBJCOPY:-objcopy}" --redefine-syms="$output.names" "$input" "$output.own"
"${LD:-ld}" -r "$output.own" "$output.jumps" -o "$output"
"${OBJCOPY:-objcopy}" --wildcard --localize-symbol='own__heddle_*' "$output"
awk -v table="$table" 'BEGIN { print "{ " table ";" } { print $1 ";" } END { print "};" }' "$output.names" > "$exports"
