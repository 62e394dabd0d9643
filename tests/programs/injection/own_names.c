/* A user's functions that are named like the runtime's, and as invisible from outside. */
#pragma GCC visibility push(hidden)

int cudaCheck(int value);
int cudaAssert(int value);

static __attribute__((noinline)) int cudaFree(int value)
{
    return value + 40;
}

int cudaCheck(int value)
{
    return cudaFree(value) + 1;
}

int cudaAssert(int value)
{
    return value + 1;
}
