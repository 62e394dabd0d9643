int work(const char *what);

int main(int argc, char **argv)
{
    return work(argc > 1 ? argv[1] : "");
}
