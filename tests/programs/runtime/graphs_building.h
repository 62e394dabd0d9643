// Graphs that are built node by node.
#pragma once

#include "graphs_common.h"

static void edges()
{
    Graph g, other = new_graph();
    SAY(cudaGraphCreate(&g, 1));
    SAY(cudaGraphCreate(nullptr, 0));
    SAY(cudaGraphCreate(&g, 0));
    int *digits = pinned();
    play(instantiate(g), digits);
    Node a = add(g, {append, digits, 1}), b = add(g, {append, digits, 2}), c = add_empty(g, {b, a});
    Node n, foreign = add_empty(other), twice[] = {a, a}, none = nullptr, from[5], to[5];
    SAY(cudaGraphAddEmptyNode(&n, g, &foreign, 1));
    SAY(cudaGraphAddEmptyNode(&n, g, twice, 2));
    SAY(cudaGraphAddEmptyNode(&n, g, &none, 1));
    SAY(cudaGraphAddEmptyNode(&n, g, nullptr, 1));
    SAY(cudaGraphAddEmptyNode(&n, nullptr, nullptr, 0));
    SAY(cudaGraphAddEmptyNode(nullptr, g, nullptr, 0));
    SAY(cudaGraphAddDependencies(g, &b, &a, nullptr, 1));
    SAY(cudaGraphAddDependencies(g, &b, &a, nullptr, 1));
    SAY(cudaGraphAddDependencies(g, &a, &a, nullptr, 1));
    SAY(cudaGraphAddDependencies(g, &a, &foreign, nullptr, 1));
    SAY(cudaGraphAddDependencies(g, nullptr, nullptr, nullptr, 0));
    SAY(cudaGraphRemoveDependencies(g, &a, &b, nullptr, 1));
    describe(g);
    play(instantiate(g), digits);
    size_t count = 5;
    SAY(cudaGraphGetEdges(g, from, to, nullptr, &count));
    for (size_t i = 0; i < count; i++)
        printf("  %d -> %d\n", index_in(g, from[i]), index_in(g, to[i]));
    SHOW(!from[4] && !to[3]);
    SAY(cudaGraphGetEdges(g, from, nullptr, nullptr, &count));
    SAY(cudaGraphGetNodes(g, from, &(count = 2)));
    SHOW(count);
    SAY(cudaGraphGetNodes(g, from, &(count = 0)));
    SHOW(count);
    SAY(cudaGraphGetNodes(g, from, nullptr));
    SAY(cudaGraphGetRootNodes(g, from, &(count = 5)));
    SHOW(count * 10 + index_in(g, from[0]));
    SAY(cudaGraphNodeGetDependentNodes(b, from, nullptr, &(count = 5)));
    SHOW(count * 10 + index_in(g, from[0]));

    SAY(cudaGraphAddDependencies(g, &c, &b, nullptr, 1));
    Exec exec;
    cudaGraphInstantiateParams request = {};
    SAY(cudaGraphInstantiateWithParams(&exec, g, &request));
    SHOW(request.result_out);
    SAY(cudaGraphRemoveDependencies(g, &c, &b, nullptr, 1));
    SAY(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));

    for (cudaGraphEdgeData data : {cudaGraphEdgeData{1, 0, 0},
                                   {2, 0, 0},
                                   {0, 0, 1},
                                   {2, 0, 1},
                                   {3, 0, 1},
                                   {0, 1, 0},
                                   {0, 0, 2},
                                   {0, 0, 0, {1}}}) {
        Graph h = new_graph();
        Node x = add(h, {append, digits, 1}), y = add(h, {append, digits, 2}), z = add_empty(h);
        Node w = add_empty(h);
        printf("  %d %d %d: %d", data.from_port, data.to_port, data.type,
               cudaGraphAddDependencies(h, &x, &y, &data, 1));
        printf(" %d", cudaGraphAddDependencies(h, &x, &z, &data, 1));
        printf(" %d\n", cudaGraphAddDependencies(h, &w, &y, &data, 1));
        cudaGetLastError();
    }
    cudaGraphEdgeData early = {1, 0, 1};
    SAY(cudaGraphAddDependencies(g, &a, &b, &early, 1));
    SAY(cudaGraphGetEdges(g, nullptr, nullptr, nullptr, &count));
    SAY(cudaGraphGetEdges(g, from, to, nullptr, &count));
    SAY(cudaGraphNodeGetDependencies(b, from, nullptr, &count));
    SAY(cudaGraphRemoveDependencies(g, &a, &b, nullptr, 1));
    describe(g);

    Graph clone;
    SAY(cudaGraphClone(&clone, g));
    describe(clone);
    SAY(cudaGraphNodeFindInClone(&n, b, clone));
    SHOW(index_in(clone, n));
    SAY(cudaGraphNodeFindInClone(&n, foreign, clone));
    SAY(cudaGraphNodeFindInClone(&n, b, g));
    SAY(cudaGraphDestroyNode(a));
    describe(g);
    SAY(cudaGraphDestroy(g));
    describe(clone);
    SAY(cudaGraphDestroy(nullptr));
    SAY(cudaGraphDestroyNode(nullptr));
    SAY(cudaGraphExecDestroy(nullptr));
    SAY(cudaGraphLaunch(nullptr, 0));
    SAY(cudaGraphDebugDotPrint(clone, "/dev/null", 1));
    SAY(cudaGraphDebugDotPrint(clone, "/no/such/folder", 0));
}

static void kernel_nodes()
{
    Graph g = new_graph();
    int *digits = pinned();
    Node n, k = add(g, {append, digits, 1}), k2 = add(g, {append, digits, 2}, {k});
    Node empty = add_empty(g);
    auto attempt = [&](Lambda<void(Call &)> spoil) {
        Call call(append, digits, 3);
        spoil(call);
        return cudaGraphAddKernelNode(&n, new_graph(), nullptr, 0, &call);
    };
    SAY(attempt([](Call &c) { c.func = nullptr; }));
    SAY(attempt([](Call &c) { c.func = (void *)append_nine; }));
    SAY(attempt([](Call &c) { c.blockDim.x = 2000; }));
    SAY(attempt([](Call &c) { c.gridDim.x = 0; }));
    SAY(attempt([](Call &c) { c.sharedMemBytes = 100000; }));
    SAY(attempt([](Call &c) { c.kernelParams = nullptr; }));
    SAY(cudaGraphAddKernelNode(&n, g, nullptr, 0, nullptr));
    cudaKernelNodeParams got;
    SAY(cudaGraphKernelNodeGetParams(empty, &got));
    SAY(cudaGraphKernelNodeGetParams(k, &got));
    SHOW(got.func == append && !got.extra && *(int **)got.kernelParams[0] == digits);
    *(int *)got.kernelParams[1] = 7;
    SAY(cudaGraphKernelNodeSetParams(k2, &got));
    SAY(cudaGraphKernelNodeSetParams(empty, &got));
    SAY(cudaGraphKernelNodeSetParams(k, &got));
    play(instantiate(g), digits);

    for (int id = 0; id < 16; id++) {
        cudaLaunchAttributeValue value = {}, zero = {};
        int read = cudaGraphKernelNodeGetAttribute(k, cudaLaunchAttributeID(id), &value);
        printf("  attribute %d: %d, %d; %d\n", id, read, value.priority,
               cudaGraphKernelNodeSetAttribute(add(new_graph(), {append, digits, 1}),
                                               cudaLaunchAttributeID(id), &zero));
        cudaGetLastError();
    }
    cudaLaunchAttributeValue value = {};
    for (int priority : {-2, -100, 100}) {
        value.priority = priority;
        SAY(cudaGraphKernelNodeSetAttribute(k, cudaLaunchAttributePriority, &value));
        cudaGraphKernelNodeGetAttribute(k, cudaLaunchAttributePriority, &value);
        SHOW(value.priority);
    }
    SAY(cudaGraphKernelNodeSetAttribute(empty, cudaLaunchAttributePriority, &value));
    value.priority = -1;
    cudaGraphKernelNodeSetAttribute(k, cudaLaunchAttributePriority, &value);
    SAY(cudaGraphKernelNodeCopyAttributes(k2, k));
    cudaGraphKernelNodeGetAttribute(k2, cudaLaunchAttributePriority, &value);
    SHOW(value.priority);
    cudaGraphKernelNodeGetParams(k, &got);
    SAY(cudaGraphKernelNodeSetParams(k2, &got));
    cudaGraphKernelNodeGetAttribute(k2, cudaLaunchAttributePriority, &value);
    SHOW(value.priority);
    value.clusterDim = {2, 1, 1};
    SAY(cudaGraphKernelNodeSetAttribute(k, cudaLaunchAttributeClusterDimension, &value));
}

static void copy_nodes()
{
    Graph g = new_graph(), scrap = new_graph();
    int *d = allocate<int>(256), *h = pinned(64), pageable[4] = {5, 6, 7, 8};
    Node n, set, in, to_symbol, from_symbol, out;
    auto fill = [&](cudaMemsetParams p) { return cudaGraphAddMemsetNode(&n, scrap, 0, 0, &p); };
    SAY(fill({d, 0, 1, 3, 4, 1}));
    SAY(fill({d, 0, 1, 4, 0, 1}));
    SAY(fill({d, 0, 1, 4, 4, 0}));
    SAY(fill({d, 0, 1, 4, 65, 1}));
    SAY(fill({d, 8, 1, 4, 4, 2}));
    SAY(fill({d, 0, 0x1ff, 1, 4, 1}));
    SAY(fill({(char *)d + 2, 0, 1, 4, 4, 1}));
    SAY(fill({pageable, 0, 1, 4, 4, 1}));
    SAY(fill({h, 0, 1, 4, 4, 1}));
    SAY(cudaGraphAddMemcpyNode1D(&n, scrap, nullptr, 0, d, h, 0, H2D));
    SAY(cudaGraphAddMemcpyNode1D(&n, scrap, nullptr, 0, d, h, 260, H2D));
    SAY(cudaGraphAddMemcpyNode1D(&n, scrap, nullptr, 0, d, nullptr, 4, H2D));
    SAY(cudaGraphAddMemcpyNode1D(&n, scrap, nullptr, 0, pageable, h, 4, H2H));
    SAY(cudaGraphAddMemcpyNode1D(&n, scrap, nullptr, 0, d, h, 4, cudaMemcpyKind(9)));
    SAY(cudaGraphAddMemcpyNodeToSymbol(&n, scrap, nullptr, 0, table, h, 20, 0, H2D));
    SAY(cudaGraphAddMemcpyNodeToSymbol(&n, scrap, nullptr, 0, table, h, 4, 0, D2H));
    cudaMemcpy3DParms copy = {};
    SAY(cudaGraphAddMemcpyNode(&n, scrap, nullptr, 0, &copy));

    cudaMemsetParams rows = {d, 32, 0x1234, 2, 3, 2};
    SAY(cudaGraphAddMemsetNode(&set, g, nullptr, 0, &rows));
    SAY(cudaGraphAddMemcpyNode1D(&in, g, &set, 1, d + 2, pageable, 8, H2D));
    SAY(cudaGraphAddMemcpyNodeToSymbol(&to_symbol, g, &in, 1, table, d + 2, 4, 4, D2D));
    SAY(cudaGraphAddMemcpyNodeFromSymbol(&from_symbol, g, &to_symbol, 1, d + 4, table, 16, 0, ANY));
    copy.srcPtr = {d, 32, 32, 2}, copy.dstPtr = {h, 32, 32, 2};
    copy.extent = {32, 2, 1}, copy.kind = D2H;
    SAY(cudaGraphAddMemcpyNode(&out, g, &from_symbol, 1, &copy));
    Exec exec = instantiate(g);
    auto show = [&] {
        play(exec, h + 63);
        for (int i = 0; i < 10; i++)
            printf(" %x", h[i]);
        printf("\n");
    };
    pageable[0] = 15;
    show();
    SAY(cudaGraphMemsetNodeGetParams(set, &(rows = {})));
    printf("  %zu %x %u %zu %zu\n", rows.pitch, rows.value, rows.elementSize, rows.width,
           rows.height);
    Graph c = captured([&](cudaStream_t s) {
        cudaMemcpyAsync(d + 1, h, 12, H2D, s);
        cudaMemsetAsync(d, 0x17, 64, s);
    });
    for (Node node : {in, out, nodes_of(c)[0]}) {
        SAY(cudaGraphMemcpyNodeGetParams(node, &copy));
        printf("  %zu %zu %zu, %zu %zu %zu, %d\n", copy.extent.width, copy.extent.height,
               copy.extent.depth, copy.srcPtr.pitch, copy.srcPtr.ysize, copy.dstPos.x, copy.kind);
    }
    SAY(cudaGraphMemsetNodeGetParams(nodes_of(c)[1], &rows));
    printf("  %zu %x %u %zu %zu\n", rows.pitch, rows.value, rows.elementSize, rows.width,
           rows.height);
    SAY(cudaGraphMemcpyNodeGetParams(set, &copy));

    SAY(cudaGraphExecMemcpyNodeSetParams1D(exec, in, d + 2, pageable + 2, 4, H2D));
    SAY(cudaGraphExecMemcpyNodeSetParams1D(exec, in, d + 2, pageable, 0, H2D));
    SAY(cudaGraphExecMemcpyNodeSetParams1D(exec, in, d + 2, d + 20, 4, D2D));
    SAY(cudaGraphExecMemcpyNodeSetParams1D(exec, out, h, d, 64, D2H));
    SAY(cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, to_symbol, table, d + 2, 4, 8, D2D));
    SAY(cudaGraphExecMemsetNodeSetParams(exec, set, &(rows = {d, 32, 0x77, 2, 3, 2})));
    SAY(cudaGraphExecMemsetNodeSetParams(exec, set, &(rows = {d, 32, 0x77, 2, 2, 2})));
    SAY(cudaGraphExecMemsetNodeSetParams(exec, set, &(rows = {d, 0, 0x88, 4, 2, 1})));
    show();
    SAY(cudaGraphMemcpyNodeSetParams1D(in, d + 2, d + 8, 4, D2D));
    SAY(cudaGraphMemsetNodeSetParams(set, &rows));
    SAY(cudaGraphMemcpyNodeSetParamsFromSymbol(from_symbol, d + 4, table, 4, 12, D2D));
    exec = instantiate(g);
    show();
}

static void other_nodes()
{
    Graph g = new_graph(), child = new_graph(), inner;
    int *digits = pinned(), *flag = pinned(2);
    add(child, {append, digits, 3}, {add(child, {append, digits, 2})});
    Node n, host, nested, first = add(g, {append, digits, 1});
    cudaHostNodeParams call = {nullptr, digits};
    SAY(cudaGraphAddHostNode(&host, g, &first, 1, &call));
    call.fn = append_nine;
    SAY(cudaGraphAddHostNode(&host, g, &first, 1, &call));
    SAY(cudaGraphAddChildGraphNode(&nested, g, &host, 1, child));
    SAY(cudaGraphAddChildGraphNode(&n, child, nullptr, 0, nullptr));
    add(g, {append, digits, 4}, {nested});
    Exec exec = instantiate(g);
    play(exec, digits);
    SAY(cudaGraphChildGraphNodeGetGraph(nested, &inner));
    SHOW(inner == child);
    Call five(append, digits, 5);
    SAY(cudaGraphExecKernelNodeSetParams(exec, nodes_of(child)[0], &five));
    SAY(cudaGraphExecKernelNodeSetParams(exec, nodes_of(inner)[1], &five));
    play(exec, digits);
    SAY(cudaGraphExecChildGraphNodeSetParams(exec, nested, child));
    SAY(cudaGraphExecChildGraphNodeSetParams(exec, nested, new_graph()));
    SAY(cudaGraphExecHostNodeSetParams(exec, host, &(call = {append_nine, flag + 1})));
    play(exec, digits);
    add(inner, {append, digits, 6}, {nodes_of(inner)[1]});
    play(instantiate(g), digits);
    play(instantiate(inner), digits);
    cudaGraphNodeParams moved = {cudaGraphNodeTypeGraph};
    moved.graph = {child, cudaGraphChildGraphOwnershipMove};
    Graph owner = new_graph();
    SAY(cudaGraphAddNode(&n, owner, nullptr, nullptr, 0, &moved));
    cudaGraphChildGraphNodeGetGraph(n, &inner);
    SHOW(inner == child);
    play(instantiate(owner), digits);
    SAY(cudaGraphAddNode(&n, g, nullptr, nullptr, 0, &moved));
    SAY(cudaGraphInstantiate(&exec, child));
    SAY(cudaGraphDestroy(child));

    // An event in the middle of a graph fires while the rest still waits for the host.
    cudaEvent_t start = new_event(), middle = new_event(), got;
    Graph timed = new_graph(), waiter = new_graph();
    Node record, wait;
    SAY(cudaGraphAddEventRecordNode(&n, timed, nullptr, 0, nullptr));
    SAY(cudaGraphAddEventRecordNode(&n, timed, nullptr, 0, start));
    n = add(timed, {append, digits, 1}, {n});
    SAY(cudaGraphAddEventRecordNode(&record, timed, &n, 1, middle));
    add(timed, {await, flag, flag + 1}, {record});
    SAY(cudaGraphAddEventWaitNode(&wait, waiter, nullptr, 0, middle));
    add(waiter, {append, digits, 2}, {wait});
    SAY(cudaGraphEventRecordNodeGetEvent(record, &got));
    SHOW(got == middle);
    SAY(cudaGraphEventWaitNodeGetEvent(record, &got));
    Exec front = instantiate(timed), back = instantiate(waiter);
    cudaStream_t s = new_stream(), t = new_stream();
    *digits = 0;
    cudaGraphLaunch(front, s), cudaGraphLaunch(back, t);
    SAY(cudaEventSynchronize(middle));
    SAY(cudaStreamSynchronize(t));
    SAY(cudaStreamQuery(s));
    SAY(cudaGraphExecDestroy(front));
    *flag = 1;
    SAY(cudaStreamSynchronize(s));
    SHOW(*digits);
    float time;
    SAY(cudaEventElapsedTime(&time, start, middle));
    SAY(cudaGraphExecEventWaitNodeSetEvent(back, wait, start));
    SAY(cudaGraphEventRecordNodeSetEvent(record, start));

    cudaGraphNodeParams any = {cudaGraphNodeType(99)};
    SAY(cudaGraphAddNode(&n, g, nullptr, nullptr, 0, &any));
    any.type = cudaGraphNodeTypeEmpty, any.reserved2 = 1;
    SAY(cudaGraphAddNode(&n, g, nullptr, nullptr, 0, &any));
    any.reserved2 = 0;
    SAY(cudaGraphAddNode(&n, g, nullptr, nullptr, 0, &any));
    SAY(cudaGraphNodeSetParams(n, &any));
    SAY(cudaGraphNodeSetParams(first, &any));
    any.type = cudaGraphNodeTypeKernel;
    any.kernel = {five.func, {1, 1, 1}, {1, 1, 1}, 0, five.kernelParams};
    SAY(cudaGraphNodeSetParams(first, &any));
    play(instantiate(g), digits);
}

static void executables()
{
    int *digits = pinned(), *flag = pinned(2), *d = allocate<int>(64);
    auto chain = [&](int a, int b) {
        Graph g = new_graph();
        add(g, {append, digits, b}, {add(g, {append, digits, a})});
        return g;
    };
    Graph g = chain(1, 2);
    Node first = nodes_of(g)[0], n;
    Exec exec;
    unsigned long long flags = 0;
    for (int tried : {1, 2, 4, 5, 8, 16}) {
        SHOW(tried);
        SAY(cudaGraphInstantiateWithFlags(&(exec = nullptr), g, tried));
        if (exec)
            SHOW(cudaGraphExecGetFlags(exec, &flags), flags);
    }
    cudaGraphInstantiateParams request = {cudaGraphInstantiateFlagUpload};
    SAY(cudaGraphInstantiateWithParams(&exec, g, &request));
    SHOW(cudaGraphExecGetFlags(exec, &flags), flags);
    SAY(cudaGraphUpload(exec, 0));

    auto update = [&](const char *what, Graph with) {
        cudaGraphExecUpdateResultInfo info = {};
        say(what, cudaGraphExecUpdate(exec, with, &info));
        printf("  %d at %d from %d\n", info.result, index_in(with, info.errorNode),
               index_in(with, info.errorFromNode));
    };
    update("arguments", chain(3, 4));
    play(exec, digits);
    Graph h = chain(5, 6);
    add_empty(h);
    update("more nodes", h);
    h = new_graph(), add(h, {append, digits, 5}), add(h, {append, digits, 6});
    update("no edge", h);
    h = new_graph(), add_empty(h, {add(h, {append, digits, 5})});
    update("type", h);
    play(exec, digits);
    h = new_graph(), add(h, {append, digits, 6}, {add(h, {store, digits, 55})});
    update("function", h);
    play(exec, digits);
    h = chain(7, 8);
    Nodes pair = nodes_of(h);
    cudaGraphRemoveDependencies(h, &pair[0], &pair[1], nullptr, 1);
    cudaGraphAddDependencies(h, &pair[1], &pair[0], nullptr, 1);
    update("made in another order", h);
    play(exec, digits);

    unsigned is_enabled = 9;
    Call five(append, digits, 5);
    SAY(cudaGraphExecKernelNodeSetParams(exec, pair[0], &five));
    SAY(cudaGraphExecKernelNodeSetParams(exec, first, &five));
    play(exec, digits);
    SAY(cudaGraphNodeSetEnabled(exec, first, 0));
    SHOW(cudaGraphNodeGetEnabled(exec, first, &is_enabled), is_enabled);
    update("disabled", chain(1, 2));
    play(exec, digits);
    SAY(cudaGraphExecKernelNodeSetParams(exec, first, &five));
    play(exec, digits);
    SAY(cudaGraphNodeSetEnabled(exec, first, 1));
    play(exec, digits);
    n = add_empty(g);
    SAY(cudaGraphNodeSetEnabled(exec, n, 0));
    SAY(cudaGraphNodeSetEnabled(instantiate(g), n, 0));

    // Launches of one executable keep their order and their own arguments, in any streams.
    cudaStream_t s = new_stream(), t = new_stream();
    await<<<1, 1, 0, s>>>(flag, flag + 1);
    *digits = 0;
    cudaGraphLaunch(exec, s);
    five.second = 6;
    cudaGraphExecKernelNodeSetParams(exec, first, &five);
    cudaGraphLaunch(exec, t);
    SAY(cudaStreamQuery(t));
    *flag = 1;
    cudaDeviceSynchronize();
    SHOW(*digits);

    auto copy = [&](int *to, int *from, size_t size) {
        return captured([=](cudaStream_t s) { cudaMemcpyAsync(to, from, size, ANY, s); });
    };
    exec = instantiate(copy(d, digits, 4));
    update("copy's size", copy(d + 1, flag, 8));
    update("copy's direction", copy(digits, d, 4));
    auto fill = [&](size_t width, size_t height) {
        return captured([=](cudaStream_t s) { cudaMemset2DAsync(d, 16, 1, width, height, s); });
    };
    exec = instantiate(fill(8, 1));
    update("memset's size", fill(12, 1));
    update("memset's rows", fill(12, 2));
    auto join = [&](bool is_swapped) {
        Graph j = new_graph();
        Node a = add(j, {append, digits, 1}), b = add(j, {append, digits, 1});
        add_empty(j, {is_swapped ? b : a, is_swapped ? a : b});
        return j;
    };
    exec = instantiate(join(false));
    update("order of dependencies", join(true));
}

static Node add_condition(Graph graph, Nodes after, cudaGraphConditionalHandle handle, int type,
                          unsigned size, Graph **bodies)
{
    Node node = nullptr;
    cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
    p.conditional = {handle, cudaGraphConditionalNodeType(type), size};
    if (auto error = cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &p))
        printf("  type %d of %u: ", type, size), say("add", error);
    *bodies = p.conditional.phGraph_out;
    return node;
}

static void conditions()
{
    int *digits = pinned(), *value = pinned(2);
    cudaGraphConditionalHandle handle, second;
    Graph g, *bodies, *inner, clone;
    for (auto [type, size] : {std::pair{0, 1}, {0, 2}, {2, 3}}) {
        cudaGraphConditionalHandleCreate(&handle, g = new_graph());
        Node n =
            add_condition(g, {add(g, {set_condition, handle, value})}, handle, type, size, &bodies);
        for (int i = 0; i < size; i++)
            add(bodies[i], {append, digits, i + 1});
        add(g, {append, digits, 9}, {n});
        Exec exec = instantiate(g);
        for (int tried : {0, 1, 2, 3})
            *value = tried, play(exec, digits);
    }
    Exec exec;
    SAY(cudaGraphInstantiate(&exec, g));
    SAY(cudaGraphClone(&clone, g));
    Node n;
    SAY(cudaGraphAddChildGraphNode(&n, new_graph(), nullptr, 0, g));
    SAY(cudaGraphInstantiate(&exec, bodies[0]));

    auto loop = [&](int digit) {
        cudaGraphConditionalHandleCreate(&handle, g = new_graph(), 1, cudaGraphCondAssignDefault);
        add_condition(g, {}, handle, 1, 1, &bodies);
        cudaGraphConditionalHandleCreate(&second, bodies[0]);
        Node test = add(bodies[0], {set_condition, second, value + 1});
        Node branch = add_condition(bodies[0], {test}, second, 0, 1, &inner);
        add(inner[0], {append, digits, digit});
        add(bodies[0], {count_down, handle, value}, {branch});
    };
    loop(7);
    exec = instantiate(g);
    for (int rounds : {3, 1})
        value[0] = rounds, value[1] = 1, play(exec, digits);
    Call eight(append, digits, 8);
    SAY(cudaGraphExecKernelNodeSetParams(exec, nodes_of(inner[0])[0], &eight));
    *value = 2, play(exec, digits);
    value[0] = 3000, value[1] = 0, play(exec, digits);
    SHOW(*value);
    loop(6);
    cudaGraphExecUpdateResultInfo info;
    SAY(cudaGraphExecUpdate(exec, g, &info));
    value[0] = 2, value[1] = 1, play(exec, digits);

    SAY(cudaGraphConditionalHandleCreate(&handle, g = new_graph(), 0, 2));
    SAY(cudaGraphConditionalHandleCreate(&handle, g));
    cudaGraphInstantiateParams request = {};
    SAY(cudaGraphInstantiateWithParams(&exec, g, &request));
    SHOW(request.result_out);
    for (auto [type, size] : {std::pair{0, 0}, {0, 3}, {1, 2}, {2, 0}, {3, 1}})
        add_condition(g, {}, handle, type, size, &bodies);
    add_condition(g, {}, handle, 0, 1, &bodies);
    add_condition(g, {}, handle, 0, 1, &inner);
    cudaHostNodeParams call = {append_nine, digits};
    SAY(cudaGraphAddHostNode(&n, bodies[0], nullptr, 0, &call));
    SAY(cudaGraphAddEventRecordNode(&n, bodies[0], nullptr, 0, new_event()));
    SAY(cudaGraphInstantiateWithParams(&exec, g, &request));
    SHOW(request.result_out);
    SAY(cudaGraphDestroy(bodies[0]));
}

static void user_objects()
{
    static std::atomic<int> destroyed;
    auto destroy = [](void *) { destroyed++; };
    auto settled = [](int expected) {
        for (int i = 0; i < 200 && destroyed < expected; i++)
            cudaDeviceSynchronize(), usleep(5000);
        return destroyed.load();
    };
    cudaUserObject_t object;
    SAY(cudaUserObjectCreate(&object, nullptr, destroy, 1, 0));
    SAY(cudaUserObjectCreate(&object, nullptr, destroy, 0, 1));
    SAY(cudaUserObjectCreate(&object, nullptr, nullptr, 1, 1));
    SAY(cudaUserObjectCreate(&object, nullptr, destroy, 1, 1));
    SAY(cudaUserObjectRetain(object, 0));
    SAY(cudaUserObjectRetain(object, 2));
    SAY(cudaUserObjectRelease(object, 2));
    Graph g = new_graph(), clone;
    int *flag = pinned(2);
    add(g, {await, flag, flag + 1});
    SAY(cudaGraphRetainUserObject(g, object, 1, 2));
    SAY(cudaGraphRetainUserObject(g, object, 2, 0));
    SAY(cudaGraphReleaseUserObject(g, object, 2));
    SAY(cudaGraphRetainUserObject(g, object, 1, cudaGraphUserObjectMove));
    cudaGraphClone(&clone, g), cudaGraphDestroy(g);
    Exec exec = instantiate(clone);
    cudaGraphDestroy(clone), cudaGraphLaunch(exec, new_stream()), cudaGraphExecDestroy(exec);
    usleep(20000);
    SHOW(destroyed.load());
    *flag = 1;
    SHOW(settled(1));
}
