/* Plays the driver of a machine that has a GPU. */
#include <stdio.h>

int cuInit(unsigned flags);

int cuInit(unsigned flags)
{
    printf("the driver was reached with %u\n", flags);
    return 0;
}
