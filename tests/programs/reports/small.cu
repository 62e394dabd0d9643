__global__ void poke(int *out)
{
    out[threadIdx.x] = 1; // poke
}

int *allocate()
{
    int *memory;
    cudaMalloc(&memory, sizeof(int)); // allocate
    return memory;
}

int *out = allocate(); // before main

int main()
{
    poke<<<1, 2>>>(out);
    cudaFree(out);
}
