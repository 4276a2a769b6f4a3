#!/bin/sh
# same_as_gcc.sh SOURCE STEM [FLAG...]: the program prints the same from gcc as from $HEDDLE at -O0 and -O2.
set -eu
source=$1 stem=$2
shift 2
gcc -w "$source" -o "$stem.gcc" "$@" -lm
"$stem.gcc" > "$stem.expected"
test -s "$stem.expected"
for level in -O0 -O2; do
    "$HEDDLE" -fverify -w "$level" "$source" -o "$stem$level" "$@" -lm
    "$stem$level" > "$stem.actual"
    diff "$stem.expected" "$stem.actual"
done
