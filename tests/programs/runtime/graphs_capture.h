// Stream capture.
#pragma once

#include "graphs_building.h"

static int status_of(cudaStream_t stream)
{
    cudaStreamCaptureStatus status = cudaStreamCaptureStatus(9);
    cudaError_t error = cudaStreamIsCapturing(stream, &status);
    cudaGetLastError();
    return error ? int(error) : int(status);
}

static void fork_and_join()
{
    int *digits = pinned(), *other = pinned(), *d = allocate<int>(64);
    cudaStream_t side = new_stream();
    cudaEvent_t e = new_event(), external = new_event();
    Exec child = instantiate(captured([&](cudaStream_t s) { append<<<1, 1, 0, s>>>(digits, 8); }));
    Graph g = captured([&](cudaStream_t s) {
        append<<<1, 1, 0, s>>>(digits, 1);
        cudaEventRecord(e, s), cudaStreamWaitEvent(side, e);
        SHOW(status_of(side));
        append<<<1, 1, 0, side>>>(digits, 2);
        cudaMemsetAsync(d, 1, 4, s);
        cudaEventRecord(e, side), cudaStreamWaitEvent(s, e), cudaStreamWaitEvent(s, e);
        cudaMemcpyAsync(other, d, 4, D2H, s);
        cudaLaunchHostFunc(s, append_nine, digits);
        SAY(cudaEventRecordWithFlags(external, s, cudaEventRecordExternal));
        SAY(cudaStreamWaitEvent(s, external, cudaEventWaitExternal));
        cudaMemcpyAsync(other, d, 0, D2H, s);
    });
    SHOW(status_of(side) + *digits);
    describe(g);
    play(instantiate(g), digits);
    SHOW(*other);
    float time;
    SAY(cudaEventQuery(e));
    SAY(cudaEventSynchronize(e));
    SAY(cudaEventElapsedTime(&time, e, external));
    SAY(cudaStreamWaitEvent(side, e));
    SHOW(status_of(side));
    describe(captured([&](cudaStream_t s) { SAY(cudaStreamWaitEvent(s, e)); }));
    SAY(cudaEventRecord(e, side));
    SAY(cudaEventSynchronize(e));
    describe(captured([&](cudaStream_t s) { SAY(cudaGraphLaunch(child, s)); }));
    describe(captured([&](cudaStream_t s) {
        append<<<1, 1, 0, s>>>(digits, 1);
        cudaEventRecord(e, s);
        append<<<1, 1, 0, s>>>(digits, 2);
        cudaStreamWaitEvent(s, e);
        append<<<1, 1, 0, s>>>(digits, 3);
        cudaEventRecord(e, s), cudaStreamWaitEvent(side, e);
    }));
    describe(captured([&](cudaStream_t s) {
        cudaEventRecord(e, s), cudaStreamWaitEvent(side, e);
        append<<<1, 1, 0, side>>>(digits, 1);
    }));
    SHOW(status_of(side));

    cudaEvent_t early = new_event(cudaEventDisableTiming);
    auto launch = [&](cudaStream_t s, int digit, int id, cudaEvent_t event) {
        cudaLaunchAttribute attribute = {cudaLaunchAttributeID(id)};
        attribute.val.programmaticEvent.event = event;
        if (!event)
            attribute.val.programmaticStreamSerializationAllowed = 1;
        cudaLaunchConfig_t config = {1, 1, 0, s, &attribute, 1};
        return cudaLaunchKernelEx(&config, append, digits, digit);
    };
    describe(captured([&](cudaStream_t s) {
        launch(s, 1, 6, nullptr), launch(s, 2, 6, nullptr);
        cudaMemsetAsync(d, 1, 4, s);
        SAY(launch(s, 3, 6, nullptr));
    }));
    for (int id : {7, 12}) {
        SAY(launch(side, 1, id, e));
        SAY(launch(side, 1, id, early));
        SAY(cudaEventSynchronize(early));
        describe(captured([&](cudaStream_t s) {
            launch(s, 1, id, early);
            cudaStreamWaitEvent(side, early);
            append<<<1, 1, 0, side>>>(digits, 2);
            cudaEventRecord(e, side), cudaStreamWaitEvent(s, e);
        }));
    }
}

static void capture_info()
{
    int *digits = pinned();
    cudaStream_t s = new_stream(), side = new_stream();
    cudaEvent_t e = new_event();
    cudaStreamCaptureStatus status;
    unsigned long long id = 0, next_id = 0;
    Graph g = nullptr, ended, clone;
    const Node *last;
    size_t count = 9;
    SAY(cudaStreamBeginCapture(0, GLOBAL));
    SAY(cudaStreamBeginCapture(s, cudaStreamCaptureMode(3)));
    SAY(cudaStreamEndCapture(s, &ended));
    SAY(cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 1));
    SAY(cudaStreamBeginCapture(cudaStreamPerThread, GLOBAL));
    SAY(cudaStreamEndCapture(cudaStreamPerThread, &ended));
    SAY(cudaStreamBeginCapture(s, GLOBAL));
    SAY(cudaStreamBeginCapture(s, GLOBAL));
    append<<<1, 1, 0, s>>>(digits, 1);
    SAY(cudaStreamGetCaptureInfo(s, &status, &id, &g, &last, nullptr, &count));
    SHOW(status * 10 + count);
    SAY(cudaStreamGetCaptureInfo(s, &status, nullptr, nullptr, &last, nullptr, nullptr));
    Node first = last[0], added = add(g, {append, digits, 2}, {first});
    Node foreign = add_empty(new_graph());
    SAY(cudaStreamUpdateCaptureDependencies(s, &added, nullptr, 1, 2));
    SAY(cudaStreamUpdateCaptureDependencies(s, &foreign, nullptr, 1, 0));
    SAY(cudaStreamUpdateCaptureDependencies(s, &added, nullptr, 1, 1));
    append<<<1, 1, 0, s>>>(digits, 3);
    SAY(cudaStreamUpdateCaptureDependencies(s, &first, nullptr, 1, 0));
    append<<<1, 1, 0, s>>>(digits, 4);
    SAY(cudaGraphClone(&clone, g));
    SAY(cudaStreamEndCapture(s, &ended));
    SHOW(ended == g);
    describe(ended);
    play(instantiate(ended), digits);

    Node tail = nodes_of(g).back();
    SAY(cudaStreamBeginCaptureToGraph(s, g, &foreign, nullptr, 1, GLOBAL));
    SAY(cudaStreamBeginCaptureToGraph(s, g, &tail, nullptr, 1, GLOBAL));
    SAY(cudaStreamBeginCaptureToGraph(side, g, nullptr, nullptr, 0, GLOBAL));
    cudaStreamGetCaptureInfo(s, &status, &next_id);
    SHOW(id != next_id);
    append<<<1, 1, 0, s>>>(digits, 5);
    SAY(cudaStreamEndCapture(s, nullptr));
    SAY(cudaStreamEndCapture(side, nullptr));
    play(instantiate(g), digits);
    add_empty(g);
    cudaStreamBeginCaptureToGraph(s, g, nullptr, nullptr, 0, GLOBAL);
    append<<<1, 1, 0, s>>>(digits, 6);
    SAY(cudaStreamEndCapture(s, &ended));
    describe(captured([&](cudaStream_t s) {
        cudaStreamGetCaptureInfo(s, &status, nullptr, &g);
        add_empty(g);
    }));
    describe(captured([&](cudaStream_t s) {
        append<<<1, 1, 0, s>>>(digits, 1);
        cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0, 1);
        append<<<1, 1, 0, s>>>(digits, 2);
    }));
    cudaStreamBeginCapture(s, GLOBAL);
    SAY(cudaStreamEndCapture(s, nullptr));
    SHOW(status_of(s));

    s = new_stream();
    cudaStreamBeginCapture(s, GLOBAL);
    cudaStreamGetCaptureInfo(s, &status, nullptr, &g);
    SAY(cudaStreamSynchronize(s));
    LAUNCH(append<<<1, 1, 0, s>>>(digits, 1));
    SAY(cudaMemsetAsync(digits, 0, 4, s));
    SAY(cudaEventRecord(e, s));
    SAY(cudaStreamSynchronize(s));
    SAY(cudaDeviceSynchronize());
    SAY(cudaStreamGetCaptureInfo(s, &status, &id, &g));
    SHOW(status);
    SAY(cudaStreamBeginCapture(s, GLOBAL));
    SAY(cudaStreamEndCapture(s, &ended));
    SHOW(!ended && !status_of(s));
    SAY(cudaStreamSynchronize(s));

    cudaStreamBeginCapture(s, GLOBAL);
    cudaStreamGetCaptureInfo(s, &status, nullptr, &g);
    SAY(cudaGraphDestroy(g));
    SAY(cudaStreamDestroy(s));
    SAY(cudaDeviceSynchronize());
}

// For each call: its result, the capture's status after it, and the result of ending the capture.
static void capture_rules()
{
    int *digits = pinned(), *d = allocate<int>(64), pageable[4], *managed, *spare;
    cudaMallocManaged(&managed, 64);
    cudaStream_t s, side, idle = new_stream(), blocking = new_stream(0);
    cudaEvent_t inside, outside = new_event(), unused = new_event();
    cudaEventRecord(outside, idle);
    Exec exec = instantiate(captured([&](cudaStream_t s) { append<<<1, 1, 0, s>>>(digits, 8); }));
    cudaMemPool_t pool;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    Graph g;
    void *p;
    float time;
    int number;
    size_t size;
    auto check = [&](const char *text, Lambda<cudaError_t()> call) {
        printf("%s:", text);
        struct Setting {
            cudaStreamCaptureMode mode;
            bool is_blocking, from_other_thread;
        };
        for (auto [mode, is_blocking, from_other_thread] : {Setting{GLOBAL},
                                                            {RELAXED},
                                                            {RELAXED, true},
                                                            {GLOBAL, false, true},
                                                            {LOCAL, false, true}}) {
            s = new_stream(!is_blocking), side = new_stream(), inside = new_event();
            cudaMalloc(&spare, 4);
            cudaStreamBeginCapture(s, mode);
            append<<<1, 1, 0, s>>>(digits, 1);
            cudaEventRecord(inside, s);
            cudaError_t result;
            if (from_other_thread)
                std::thread([&] { result = call(); }).join();
            else
                result = call();
            int status = status_of(s);
            printf("  %d %d %d", result, status, cudaStreamEndCapture(s, &g));
            if (status_of(s) || status_of(side))
                cudaStreamEndCapture(s, &g), cudaStreamEndCapture(side, &g);
            cudaGetLastError();
        }
        printf("\n");
    };
#define CHECK(...) check(#__VA_ARGS__, [&] { return __VA_ARGS__; })
    CHECK(cudaStreamSynchronize(s));
    CHECK(cudaStreamQuery(s));
    CHECK(cudaStreamSynchronize(idle));
    CHECK(cudaStreamQuery(idle));
    CHECK(cudaStreamSynchronize(0));
    CHECK(cudaStreamQuery(0));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaEventSynchronize(inside));
    CHECK(cudaEventQuery(inside));
    CHECK(cudaEventElapsedTime(&time, outside, inside));
    CHECK(cudaEventSynchronize(outside));
    CHECK(cudaEventQuery(outside));
    CHECK(cudaEventQuery(unused));
    CHECK(cudaEventElapsedTime(&time, outside, outside));
    CHECK(cudaEventDestroy(inside));
    CHECK(cudaEventRecord(inside, idle));
    CHECK(cudaEventRecord(new_event(), 0));
    CHECK(cudaStreamWaitEvent(s, outside));
    CHECK(cudaStreamWaitEvent(s, unused));
    CHECK(cudaStreamWaitEvent(s, inside, cudaEventWaitExternal));
    CHECK(cudaStreamWaitEvent(0, inside));
    CHECK(cudaStreamBeginCapture(side, RELAXED), cudaStreamWaitEvent(side, inside));
    CHECK(cudaStreamWaitEvent(side, inside), cudaStreamEndCapture(side, &g));
    CHECK(cudaStreamWaitEvent(side, inside), cudaStreamDestroy(side), side = idle, cudaSuccess);
    CHECK(cudaStreamEndCapture(s, &g));
    CHECK(cudaError_t(status_of(0)));
    CHECK(nothing<<<1, 1>>>(), cudaGetLastError());
    CHECK(nothing<<<1, 1, 0, blocking>>>(), cudaGetLastError());
    CHECK(nothing<<<1, 2000, 0, s>>>(), cudaError_t(!cudaGetLastError()));
    CHECK(cudaMemcpy(d, digits, 4, H2D));
    CHECK(cudaMemcpy(pageable, d, 4, D2H));
    CHECK(cudaMemset(d, 0, 4));
    CHECK(cudaMemcpyToSymbol(table, digits, 4));
    CHECK(cudaMemcpyAsync(d, pageable, 4, H2D, s));
    CHECK(cudaMemcpyAsync(pageable, d, 4, D2H, s));
    CHECK(cudaMemcpyAsync(pageable, d, 4, D2H, idle));
    CHECK(cudaMemcpyAsync(d, digits, 400, H2D, s));
    CHECK(cudaMalloc(&p, 4));
    CHECK(cudaMallocHost(&p, 4));
    CHECK(cudaMallocManaged(&p, 4));
    CHECK(cudaFree(spare));
    CHECK(cudaFree(nullptr));
    CHECK(cudaHostRegister(malloc(8192), 4, 0));
    CHECK(cudaMallocAsync(&p, 4, idle));
    CHECK(cudaFreeAsync(spare, idle));
    CHECK(cudaFreeAsync(spare, s));
    CHECK(cudaMemPoolTrimTo(pool, 0));
    CHECK(cudaMemGetInfo(&size, &size));
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
    CHECK(cudaStreamAddCallback(
        s, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0));
    CHECK(cudaStreamAttachMemAsync(s, managed));
    CHECK(cudaStreamGetPriority(s, &number));
    CHECK(cudaStreamGetFlags(s, (unsigned *)&number));
    CHECK(cudaStreamGetId(s, (unsigned long long *)&size));
    CHECK(cudaStreamGetDevice(s, &number));
    CHECK(cudaGraphLaunch(exec, idle));
    CHECK(cudaGraphUpload(exec, s));
    CHECK(cudaGraphInstantiate(&exec, new_graph()));
    auto relaxed_malloc = [&] {
        cudaStreamCaptureMode mode = RELAXED;
        cudaThreadExchangeStreamCaptureMode(&mode);
        cudaError_t result = cudaMalloc(&p, 4);
        cudaThreadExchangeStreamCaptureMode(&mode);
        return result;
    };
    CHECK(relaxed_malloc());
#if CUDART_VERSION < 13000
    CHECK(cudaMemPrefetchAsync(managed, 64, 0, s));
#else
    CHECK(cudaMemPrefetchAsync(managed, 64, {cudaMemLocationTypeDevice, 0}, 0, s));
#endif
}
