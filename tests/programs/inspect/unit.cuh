// One kernel, however many units instantiate it.
template <typename T> __global__ void common(T *p)
{
    *p = 7;
}
