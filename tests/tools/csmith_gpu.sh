#!/usr/bin/env bash
# csmith_gpu.sh HEDDLE FOLDER FIRST LAST DEVICE...: runs csmith's programs for those seeds as kernels, at -O0 and -O2,
# and prints each that does not give the checksum of gcc's build. Seeds that run long on the host are left out.
set -u
heddle=$1 include=$(realpath "$(dirname "$0")/../ptx/Inputs") failed=0
mkdir -p "$2" && cd "$2" || exit 2
for seed in $(seq "$3" "$4"); do
    csmith --seed "$seed" --no-argc --no-packed-struct --max-funcs 5 > "$seed.c"
    gcc -w -I"$include" "$seed.c" -o host || exit 2
    timeout 0.05 ./host > expected || continue
    for device in "${@:5}"; do
        for level in -O0 -O2; do
            rm -f found
            "$heddle" launch "$seed.c" run --device "$device" $level -w -fverify -ffreestanding -I"$include" out:found:8
            cmp -s found expected || { echo "seed $seed, $device, $level: differs" && failed=1; }
        done
    done
done
exit $failed
