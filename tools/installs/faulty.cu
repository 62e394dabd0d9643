// The program that main-job gives each installation.
__global__ void fill(int *values)
{
    values[threadIdx.x] = threadIdx.x;
}

int main()
{
    int *values;
    cudaMalloc(&values, 31 * sizeof *values);
    fill<<<1, 32>>>(values);
    cudaFree(values);
}
