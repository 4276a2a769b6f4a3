#include <stdio.h>

int main(int count, char **arguments)
{
    printf("%s %s %d\n", GREETING, arguments[1], count);
    return count != 3;
}
