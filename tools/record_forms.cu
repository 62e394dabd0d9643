/*
 * Runs the forms of tests/unit/forms/h100.tsv on a GPU. To add a form, add its row without a hash.
 *
 *   nvcc -o record_forms tools/record_forms.cu -lcuda
 *   ./record_forms < TABLE       prints the table with this GPU's hashes
 *   ./record_forms -v < TABLE    prints each row's inputs and results as well
 */
#include "../tests/unit/forms/forms.h"

#include <cuda.h>
#include <string>

static uint64_t values[MOST_REGISTERS][CASES];

/* The statements that declare register k, and that load it or else store it. */
static void describe(const form &form, int k, std::string &before, std::string &after)
{
    std::string name = "v" + std::to_string(k), bits = std::to_string(register_bits(form.types[k]));
    bool is_predicate = bits == "1";
    before += ".reg ." + (is_predicate ? "pred" : "b" + bits) + " " + name + ";\n";
    if (k == 0) {
        after = is_predicate ? "selp.u64 value, 1, 0, v0;" : "cvt.u64.u" + bits + " value, v0;";
        after += "\nst.u64 [mine], value;\n";
        return;
    }
    before += "ld.u64 value, [mine + " + std::to_string(k * sizeof *values) + "];\n";
    before += is_predicate ? "setp.lt.u64 " + name + ", value, " + std::to_string(TRUE_BELOW)
                           : "cvt.u" + bits + ".u64 " + name + ", value";
    before += ";\n";
}

/* A kernel that runs one case in each block. */
static std::string kernel_of(const form &form)
{
    std::string before = R"(
        .version 8.1
        .target sm_90
        .address_size 64
        .entry run(.param .u64 values) {
        .reg .b32 index;
        .reg .b64 mine, value;
        ld.param.u64 mine, [values];
        mov.u32 index, %ctaid.x;
        mad.wide.u32 mine, index, 8, mine;
    )";
    std::string after;
    for (int k = 0; k < form.registers; k++)
        describe(form, k, before, after);
    return before + form.program + "\n" + after + "}\n";
}

static bool run(const form &form, CUdeviceptr memory)
{
    CUmodule module;
    CUfunction kernel;
    void *arguments[] = {&memory};
    make_inputs(&form, values);
    return !cuModuleLoadData(&module, kernel_of(form).c_str()) &&
           !cuModuleGetFunction(&kernel, module, "run") &&
           !cuMemcpyHtoD(memory, values, sizeof values) &&
           !cuLaunchKernel(kernel, CASES, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) &&
           !cuMemcpyDtoH(values[0], memory, sizeof values[0]) && !cuModuleUnload(module);
}

static void print_cases(const form &form)
{
    for (int i = 0; i < CASES; i++) {
        for (int k = 1; k < form.registers; k++)
            printf("%" PRIx64 " ", values[k][i]);
        printf("-> %" PRIx64 "\n", values[0][i]);
    }
}

int main(int argc, char **argv)
{
    CUdevice device;
    CUcontext context;
    CUdeviceptr memory;
    if (cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) ||
        cuCtxSetCurrent(context) || cuMemAlloc(&memory, sizeof values)) {
        fprintf(stderr, "no GPU\n");
        return 1;
    }
    int status = 0;
    for (char row[ROW_SIZE]; fgets(row, sizeof row, stdin);) {
        form form;
        if (!parse_form(row, &form) || !run(form, memory)) {
            fprintf(stderr, "cannot run %s", row);
            status = 1;
            continue;
        }
        printf("%s\t%s\t%016" PRIx64 "\n", form.name, form.type_list,
               hash_results(&form, values[0]));
        if (argc > 1 && strcmp(argv[1], "-v") == 0)
            print_cases(form);
    }
    return status;
}
