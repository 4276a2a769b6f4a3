// RUN: %diagnoses -Wall
void use(long);
int both(int, int);
#define EITHER(a, b) a || b

void precedence(int a, int b, int c)
{
    use(a & b == c); // -Wparentheses
    use(a < b < c); // -Wparentheses
    use(a + (b > c) ? 1 : 2); // -Wparentheses
    if (a = b) // -Wparentheses
        use(a & b | c); // -Wbitwise-op-parentheses
    use(a && b || c); // -Wlogical-op-parentheses
    use(!a == b); // -Wlogical-not-parentheses
    use(a << b + c); // -Wshift-op-parentheses
    use(a && 4); // -Wconstant-logical-operand
    use(~(a < b)); // -Wbool-operation

    if ((a = b))
        use((a & b) == c && (a == b) & (b == c) && ((a & b) | c));
    use((a && b) || c || (!a) == b || !a == !b || a << (b + c));
    use(EITHER(a && b, c));
    use(a || b && "a message");
    use(a && 1 && ~a);
}

void constants(int a, long l, double d)
{
    use(a / 0); // -Wdivision-by-zero
    use(a % (2 - 2)); // -Wdivision-by-zero
    use(2147483647 + 1); // -Winteger-overflow
    use(1024 * 1024 * 4096); // -Winteger-overflow
    use(a << -1); // -Wshift-count-negative
    use(a >> 32); // -Wshift-count-overflow
    use(-1 << 2); // -Wshift-negative-value
    use(5 << 30); // -Wshift-overflow

    use(d / 0 + (4294967295u + 1) + 1024L * 1024 * 4096 + (l >> 32) + (1 << 31) + (-8 >> 1));
    use(sizeof a > 4 ? a >> 32 : a);
    use(0 && a / 0);
    use(sizeof(a / 0));
}

struct Old { int count; char tail[1]; };

void memory(int parameter[8], int *pointer, char c, unsigned char byte, struct Old *old)
{
    int array[4] = {0};
    use(array[4]); // -Warray-bounds
    use(array[-1]); // -Warray-bounds
    use(pointer[c]); // -Wchar-subscripts
    use(sizeof parameter); // -Wsizeof-array-argument
    use(sizeof pointer / sizeof *pointer); // -Wsizeof-pointer-div
    *(int *)0 = 1; // -Wnull-dereference

    use(array[3] + (&array[4] - array) + pointer[-1] + pointer[byte] + pointer['a'] + old->tail[5]);
    use(sizeof array / sizeof *array + sizeof *parameter);
    *(volatile int *)0 = 1;
}

void order(int i, int j, int *array, volatile int port)
{
    i = i; // -Wself-assign
    i = i++; // -Wunsequenced
    array[i] = i++; // -Wunsequenced
    use(both(i++, i++)); // -Wunsequenced
    use(i++ + i); // -Wunsequenced

    port = port;
    i = i + 1, array[i++] = j++;
    use(i++ && i++);
    use(i++ ? i++ : i--);
    use((i++, i) + sizeof j++ + j);
    i = both(i++, 0);
}
