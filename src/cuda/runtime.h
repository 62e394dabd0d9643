/* The functions of cuda/entry_points.def. Each takes what CUDA's function of that row takes. */
#pragma once

#include "cuda/driver/abi.h"

/* registration.c */
void *wg_cuda_register_fatbin_12(const struct wg_fatbin_wrapper *wrapper);
void *wg_cuda_register_fatbin(const struct wg_fatbin_wrapper *wrapper);
void wg_cuda_register_fatbin_end(void *handle);
void wg_cuda_unregister_fatbin(void *handle);
void wg_cuda_register_function(void *handle, const void *stub, const char *unused,
                               const char *name);
void wg_cuda_register_variable(void *handle, const void *shadow, const char *unused,
                               const char *name);
void wg_cuda_register_managed_variable(void *handle, void **pointer, const char *unused,
                                       const char *name);
char wg_cuda_init_module(void *handle);

/* loading.c */
int wg_cuda_library_load_data(void **library, const void *code, const int *jit_options,
                              void **jit_values, unsigned jit_count, const int *options,
                              void **values, unsigned count);
int wg_cuda_library_load_from_file(void **library, const char *path, const int *jit_options,
                                   void **jit_values, unsigned jit_count, const int *options,
                                   void **values, unsigned count);
int wg_cuda_library_unload(void *library);
int wg_cuda_library_get_kernel(const void **kernel, void *library, const char *name);
int wg_cuda_library_get_global(uint64_t *address, size_t *size, void *library, const char *name);
int wg_cuda_library_get_managed(uint64_t *address, size_t *size, void *library, const char *name);
int wg_cuda_get_symbol_address(uint64_t *address, const void *symbol);
int wg_cuda_get_symbol_size(size_t *size, const void *symbol);

/* kernels.c */
unsigned wg_cuda_push_call_configuration(struct wg_dim3 grid, struct wg_dim3 block, size_t shared,
                                         void *stream);
int wg_cuda_pop_call_configuration(struct wg_dim3 *grid, struct wg_dim3 *block, size_t *shared,
                                   void **stream);
int wg_cuda_launch_kernel(const void *kernel, struct wg_dim3 grid, struct wg_dim3 block,
                          void **arguments, size_t shared, void *stream);
int wg_cuda_launch_kernel_ex(const struct wg_launch_config *config, const void *kernel,
                             void **arguments);
int wg_cuda_launch_cooperative_kernel(const void *kernel, struct wg_dim3 grid, struct wg_dim3 block,
                                      void **arguments, size_t shared, void *stream);

int wg_cuda_get_kernel(const void **kernel, const void *stub);
int wg_cuda_func_get_attributes(struct wg_function_attributes *attributes, const void *kernel);
int wg_cuda_func_get_name(const char **name, const void *kernel);
int wg_cuda_func_get_param_info(const void *kernel, size_t index, size_t *offset, size_t *size);
int wg_cuda_func_set_attribute(const void *kernel, int attribute, int value);
int wg_cuda_func_set_cache_config(const void *kernel, int config);
int wg_cuda_func_set_bank_size(const void *kernel, int config);
int wg_cuda_occupancy(int *blocks, const void *kernel, int threads, size_t shared);
int wg_cuda_occupancy_with_flags(int *blocks, const void *kernel, int threads, size_t shared,
                                 unsigned flags);
int wg_cuda_active_clusters(int *count, const void *kernel, const struct wg_launch_config *config);
int wg_cuda_largest_cluster(int *size, const void *kernel, const struct wg_launch_config *config);

/* errors.c */
int wg_cuda_get_last_error(void);
int wg_cuda_peek_at_last_error(void);
const char *wg_cuda_get_error_name(int code);
const char *wg_cuda_get_error_string(int code);

/* properties.c */
int wg_cuda_get_device_properties_12(void *properties, int device);
int wg_cuda_get_device_properties_13(void *properties, int device);
int wg_cuda_device_get_attribute(int *value, int attribute, int device);
int wg_cuda_device_get_pci_bus_id(char *text, int size, int device);

/* devices.c */
int wg_cuda_runtime_get_version_12(int *version);
int wg_cuda_runtime_get_version_13(int *version);
int wg_cuda_driver_get_version(int *version);
int wg_cuda_get_device_count(int *count);
int wg_cuda_get_device(int *device);
int wg_cuda_set_device(int device);
int wg_cuda_init_device(int device, unsigned flags, unsigned init_flags);
int wg_cuda_choose_device(int *device, const void *properties);
int wg_cuda_get_device_flags(unsigned *flags);
int wg_cuda_set_device_flags(unsigned flags);
int wg_cuda_device_get_cache_config(int *config);
int wg_cuda_device_set_cache_config(int config);
int wg_cuda_device_get_bank_size(int *config);
int wg_cuda_device_set_bank_size(int config);
int wg_cuda_device_get_priority_range(int *least, int *greatest);
int wg_cuda_device_can_access_peer(int *can, int device, int peer);
int wg_cuda_device_enable_peer_access(int peer, unsigned flags);
int wg_cuda_device_disable_peer_access(int peer);
int wg_cuda_device_synchronize(void);
int wg_cuda_device_reset(void);
int wg_cuda_reset_cache(void);
int wg_cuda_switch_profiler(void);

/* limits.c */
int wg_cuda_device_get_limit(size_t *value, int limit);
int wg_cuda_device_set_limit(int limit, size_t value);

/* allocations.c */
int wg_cuda_malloc(uint64_t *address, size_t size);
int wg_cuda_malloc_pitch(uint64_t *address, size_t *pitch, size_t width, size_t height);
int wg_cuda_malloc_3d(struct wg_pitched_pointer *pointer, struct wg_extent extent);
int wg_cuda_malloc_managed(uint64_t *address, size_t size, unsigned flags);
int wg_cuda_malloc_host(uint64_t *address, size_t size);
int wg_cuda_host_alloc(uint64_t *address, size_t size, unsigned flags);
int wg_cuda_host_register(uint64_t address, size_t size, unsigned flags);
int wg_cuda_free(uint64_t address);
int wg_cuda_free_async(uint64_t address, void *stream);
int wg_cuda_free_host(uint64_t address);
int wg_cuda_host_unregister(uint64_t address);

/* pointers.c */
int wg_cuda_host_get_device_pointer(uint64_t *device_address, uint64_t address, unsigned flags);
int wg_cuda_host_get_flags(unsigned *flags, uint64_t address);
int wg_cuda_pointer_get_attributes(struct wg_pointer_attributes *attributes, uint64_t address);
int wg_cuda_mem_get_info(size_t *available, size_t *total);

/* managed.c */
int wg_cuda_mem_advise_12(uint64_t address, size_t size, int advice, int device);
int wg_cuda_mem_advise(uint64_t address, size_t size, int advice, struct wg_mem_location location);
int wg_cuda_mem_prefetch_12(uint64_t address, size_t size, int device, void *stream);
int wg_cuda_mem_prefetch(uint64_t address, size_t size, struct wg_mem_location location,
                         unsigned flags, void *stream);
int wg_cuda_stream_attach_mem(void *stream, uint64_t address, size_t size, unsigned flags);

/* copies.c */
int wg_cuda_memcpy(uint64_t to, uint64_t from, size_t size, int kind);
int wg_cuda_memcpy_async(uint64_t to, uint64_t from, size_t size, int kind, void *stream);
int wg_cuda_memcpy_2d(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch, size_t width,
                      size_t height, int kind);
int wg_cuda_memcpy_2d_async(uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch,
                            size_t width, size_t height, int kind, void *stream);
int wg_cuda_memcpy_3d(const struct wg_copy_3d *copy);
int wg_cuda_memcpy_3d_async(const struct wg_copy_3d *copy, void *stream);
int wg_cuda_memcpy_3d_peer(const struct wg_peer_copy_3d *copy);
int wg_cuda_memcpy_3d_peer_async(const struct wg_peer_copy_3d *copy, void *stream);
int wg_cuda_memcpy_peer(uint64_t to, int to_device, uint64_t from, int from_device, size_t size);
int wg_cuda_memcpy_peer_async(uint64_t to, int to_device, uint64_t from, int from_device,
                              size_t size, void *stream);
int wg_cuda_memcpy_to_symbol(const void *symbol, uint64_t from, size_t size, size_t offset,
                             int kind);
int wg_cuda_memcpy_to_symbol_async(const void *symbol, uint64_t from, size_t size, size_t offset,
                                   int kind, void *stream);
int wg_cuda_memcpy_from_symbol(uint64_t to, const void *symbol, size_t size, size_t offset,
                               int kind);
int wg_cuda_memcpy_from_symbol_async(uint64_t to, const void *symbol, size_t size, size_t offset,
                                     int kind, void *stream);
int wg_cuda_memset(uint64_t to, int value, size_t size);
int wg_cuda_memset_async(uint64_t to, int value, size_t size, void *stream);
int wg_cuda_memset_2d(uint64_t to, size_t pitch, int value, size_t width, size_t height);
int wg_cuda_memset_2d_async(uint64_t to, size_t pitch, int value, size_t width, size_t height,
                            void *stream);
int wg_cuda_memset_3d(struct wg_pitched_pointer to, int value, struct wg_extent extent);
int wg_cuda_memset_3d_async(struct wg_pitched_pointer to, int value, struct wg_extent extent,
                            void *stream);

/* streams.c */
int wg_cuda_stream_create(void **stream);
int wg_cuda_stream_create_with_flags(void **stream, unsigned flags);
int wg_cuda_stream_create_with_priority(void **stream, unsigned flags, int priority);
int wg_cuda_stream_destroy(void *stream);
int wg_cuda_stream_synchronize(void *stream);
int wg_cuda_stream_query(void *stream);
int wg_cuda_stream_get_flags(void *stream, unsigned *flags);
int wg_cuda_stream_get_priority(void *stream, int *priority);
int wg_cuda_stream_get_id(void *stream, uint64_t *id);
int wg_cuda_stream_get_device(void *stream, int *device);
int wg_cuda_stream_add_callback(void *stream, void (*callback)(void *, int, void *), void *data,
                                unsigned flags);
int wg_cuda_launch_host_func(void *stream, void (*function)(void *), void *data);
int wg_cuda_stream_get_attribute(void *stream, int id, void *value);
int wg_cuda_stream_set_attribute(void *stream, int id, const void *value);
int wg_cuda_stream_copy_attributes(void *to, void *from);

/* events.c */
int wg_cuda_event_create(void **event);
int wg_cuda_event_create_with_flags(void **event, unsigned flags);
int wg_cuda_event_destroy(void *event);
int wg_cuda_event_record(void *event, void *stream);
int wg_cuda_event_record_with_flags(void *event, void *stream, unsigned flags);
int wg_cuda_event_query(void *event);
int wg_cuda_event_synchronize(void *event);
int wg_cuda_event_elapsed_time(float *milliseconds, void *start, void *end);
int wg_cuda_stream_wait_event(void *stream, void *event, unsigned flags);
int wg_cu_context_record_event(void *context, void *event);
int wg_cu_context_wait_event(void *context, void *event);

/* pools.c */
int wg_cuda_pool_create(void **handle, const struct wg_pool_properties *properties);
int wg_cuda_pool_destroy(void *handle);
int wg_cuda_get_default_pool_at(void **handle, const struct wg_mem_location *location, int type);
int wg_cuda_get_pool_at(void **handle, const struct wg_mem_location *location, int type);
int wg_cuda_set_pool_at(const struct wg_mem_location *location, int type, void *handle);
int wg_cuda_get_default_pool(void **handle, int device);
int wg_cuda_get_pool(void **handle, int device);
int wg_cuda_set_pool(int device, void *handle);
int wg_cuda_pool_get_attribute(void *handle, int attribute, void *value);
int wg_cuda_pool_set_attribute(void *handle, int attribute, const void *value);
int wg_cuda_pool_trim(void *handle, size_t kept);
int wg_cuda_pool_set_access(void *handle, const struct wg_cu_access *accesses, size_t count);
int wg_cuda_pool_get_access(int *rights, void *handle, const struct wg_mem_location *location);
int wg_cuda_malloc_from_pool(uint64_t *address, size_t size, void *handle, void *stream);
int wg_cuda_malloc_async(uint64_t *address, size_t size, void *stream);
int wg_cuda_get_graph_memory_attribute(int device, int attribute, void *value);
int wg_cuda_set_graph_memory_attribute(int device, int attribute, const void *value);
int wg_cuda_trim_graph_memory(int device);

/* batches.c */
int wg_cuda_memcpy_batch_12(const uint64_t *to, const uint64_t *from, const size_t *sizes,
                            size_t count, const struct wg_copy_attributes *attributes,
                            const size_t *starts, size_t attribute_count, size_t *failed,
                            void *stream);
int wg_cuda_memcpy_batch(const uint64_t *to, const uint64_t *from, const size_t *sizes,
                         size_t count, const struct wg_copy_attributes *attributes,
                         const size_t *starts, size_t attribute_count, void *stream);
int wg_cuda_memcpy_3d_batch_12(size_t count, const struct wg_batched_box *boxes, size_t *failed,
                               uint64_t flags, void *stream);
int wg_cuda_memcpy_3d_batch(size_t count, const struct wg_batched_box *boxes, uint64_t flags,
                            void *stream);
