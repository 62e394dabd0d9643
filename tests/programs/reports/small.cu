__global__ void poke(int *out)
{
    out[threadIdx.x] = 1; // poke
}

int main()
{
    int *out;
    cudaMalloc(&out, sizeof(int));
    poke<<<1, 2>>>(out);
    cudaFree(out);
}
