// A loop's hint reaches the code that is compiled from stored IR.
// RUN: %openmp -O2 %s -o %t && env HEDDLE_DEVICE=sim:sm_90 %t && env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: %command inspect %t --device sim:sm_90 | grep '.pragma "nounroll"'
int main(void)
{
    int squares[4];
#pragma omp target map(from : squares)
#pragma nounroll
    for (int i = 0; i < 4; i++)
        squares[i] = i * i;
    return squares[3] != 9;
}
