/* As openmp.c, in the kinds of function that only C++ has. */
extern "C" void work(int amount);

namespace mesh
{
struct Grid {
    int count;
    void sweep();
};

void Grid::sweep()
{
    auto helper = [](int i) { return i + 1; };
#pragma omp parallel for // => omp for in mesh::Grid::sweep
    for (int i = 0; i < count; i++)
        work(helper(i));
}

template <typename T> void fill(T value)
{
#pragma omp parallel // => omp parallel in mesh::fill<int>
    {
#pragma omp single // => omp single in mesh::fill<int>
        work(value);
        work(1);
    }
}
} // namespace mesh

int main(int count, char **)
{
    mesh::Grid{count}.sweep();
    mesh::fill(count);
}
