#!/bin/sh
# bootstrap.sh ROOT BUILD FOLDER: Heddle compiles itself into FOLDER/second, and that compiler gives the same bytes.
set -eu
root=$1 build=$2 folder=$3
version=$("$build/heddle" --version | sed -n "s/^Release: //p")
mkdir -p "$folder"
ln -sfn "$build/lib" "$folder/lib"
cd "$root"
compile() {
    find src -name '*.c' ! -path 'src/runtime/offload/*' ! -path 'src/runtime/*cuda/*' ! -path 'src/rtc/*' | sort > "$folder/sources"
    "$1" -c -Isrc -DBUNDLED_FILE="\"$build/bundles/headers.def\"" cmake/bundles/headers.c -o "$folder/headers.o"
    "$1" -c -Isrc -DBUNDLED_FILE="\"$build/library.hir\"" cmake/bundles/library.c -o "$folder/library.o"
    "$1" -c -Isrc -DBUNDLED_FILE="\"$build/support.o\"" cmake/bundles/support.c -o "$folder/support.o"
    "$1" -c -Isrc -DBUNDLED_FILE="\"$build/cuda-headers.pack\"" cmake/bundles/cuda_headers.c -o "$folder/cuda.o"
    "$1" -O2 -D_GNU_SOURCE -DHEDDLE_VERSION="\"$version\"" -Isrc -Iinclude "@$folder/sources" \
        "$folder/headers.o" "$folder/cuda.o" "$folder/library.o" "$folder/support.o" -lm -o "$folder/$2"
}
compile "$build/heddle" second
compile "$folder/second" third
cmp "$folder/second" "$folder/third"
