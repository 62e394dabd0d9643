// Prints what the calls for graphs, capture and pools return. The first argument chooses the
// subject. graphs-12.txt and graphs-13.txt hold what an H200 printed: see record.sh.
#include "graphs_edges.h"
#include "subjects.h"

static const Subject SUBJECTS[] = {
    {"edges", edges},
    {"kernel-nodes", kernel_nodes},
    {"copy-nodes", copy_nodes},
    {"other-nodes", other_nodes},
    {"executables", executables},
    {"conditions", conditions},
    {"user-objects", user_objects},
    {"fork-and-join", fork_and_join},
    {"capture-info", capture_info},
    {"capture-rules", capture_rules},
    {"pools", pools},
    {"graph-memory", graph_memory},
    {"stream-attributes", stream_attributes},
    {"batches", batches},
    {"driver-calls", driver_calls},
    {"unsafe-calls", unsafe_calls},
    {"joins", joins},
    {"updates", updates},
    {"odd-graphs", odd_graphs},
    {"odd-pools", odd_pools},
    {"early-sources", early_sources},
};

int main(int, char **argv)
{
    setenv("CUDA_MODULE_LOADING", "EAGER", 1); // loading a kernel would wait for one that spins
    run_subject(SUBJECTS, argv[1]);
}
