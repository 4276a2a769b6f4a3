#!/bin/sh
# bootstrap.sh ROOT BUILD FOLDER: Heddle compiles itself into FOLDER/second, and that compiler gives the same bytes.
set -eu
root=$1 build=$2 folder=$3
version=$("$build/heddle" --version | sed -n "s/^Release: //p")
mkdir -p "$folder"
ln -sfn "$build/lib" "$folder/lib"
cd "$root"
compile() {
    find src -name '*.c' ! -path 'src/offload/*' | sort > "$folder/sources"
    "$1" -O2 -D_GNU_SOURCE -DHEDDLE_VERSION="\"$version\"" -Isrc -Iinclude "@$folder/sources" \
        "$build/heddle_headers.c" "$build/heddle_library.c" -lm -o "$folder/$2"
}
compile "$build/heddle" second
compile "$folder/second" third
cmp "$folder/second" "$folder/third"
