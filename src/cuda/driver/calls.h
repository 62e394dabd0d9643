/* The functions of cuda/driver/entry_points.def. Each takes what CUDA's function takes. */
#pragma once

#include "cuda/driver/abi.h"
#include "inject/inject.h"

/* contexts.c */
int wg_cu_init(unsigned flags);
int wg_cu_primary_retain(void **context, int device);
int wg_cu_primary_release(int device);
int wg_cu_primary_reset(int device);
int wg_cu_primary_set_flags(int device, unsigned flags);
int wg_cu_primary_get_state(int device, int *flags, int *is_active);
int wg_cu_context_create(void **context, unsigned flags, int device);
int wg_cu_context_create_v3(void **context, const void *affinities, int affinity_count,
                            unsigned flags, int device);
int wg_cu_context_create_v4(void **context, const struct wg_cu_context_parameters *parameters,
                            unsigned flags, int device);
int wg_cu_context_destroy(void *context);
int wg_cu_context_attach(void **context, unsigned flags);
int wg_cu_context_detach(void *context);
int wg_cu_context_push(void *context);
int wg_cu_context_pop(void **context);
int wg_cu_context_set_current(void *context);
int wg_cu_context_get_current(void **context);
int wg_cu_context_get_device_of(int *device, void *context);
int wg_cu_context_get_device(int *device);
int wg_cu_context_get_api_version(void *context, int *version);
int wg_cu_context_get_id(void *context, uint64_t *id);
int wg_cu_context_get_flags(int *flags);
int wg_cu_context_set_flags(unsigned flags);
int wg_cu_context_get_limit(size_t *value, int limit);
int wg_cu_context_get_affinity(struct wg_cu_affinity *affinity, int type);
int wg_cu_stream_get_context(void *stream, void **context);
int wg_cu_stream_get_contexts(void *stream, void **context, void **green);
int wg_cu_context_synchronize(void *context);
int wg_cu_context_enable_peer_access(void *context, unsigned flags);
int wg_cu_context_disable_peer_access(void *context);

/* copies.c */
int wg_cu_memcpy(uint64_t to, uint64_t from, size_t size);
int wg_cu_memcpy_async(uint64_t to, uint64_t from, size_t size, void *stream);
int wg_cu_memcpy_to_device(uint64_t to, uint64_t from, size_t size);
int wg_cu_memcpy_to_device_async(uint64_t to, uint64_t from, size_t size, void *stream);
int wg_cu_memcpy_to_host(uint64_t to, uint64_t from, size_t size);
int wg_cu_memcpy_to_host_async(uint64_t to, uint64_t from, size_t size, void *stream);
int wg_cu_memcpy_within_device(uint64_t to, uint64_t from, size_t size);
int wg_cu_memcpy_within_device_async(uint64_t to, uint64_t from, size_t size, void *stream);
int wg_cu_memcpy_peer(uint64_t to, void *to_context, uint64_t from, void *from_context,
                      size_t size);
int wg_cu_memcpy_peer_async(uint64_t to, void *to_context, uint64_t from, void *from_context,
                            size_t size, void *stream);
int wg_cu_memcpy_3d(const struct wg_cu_copy_3d *copy);
int wg_cu_memcpy_3d_async(const struct wg_cu_copy_3d *copy, void *stream);
int wg_cu_memcpy_2d(const struct wg_cu_copy_2d *copy);
int wg_cu_memcpy_2d_async(const struct wg_cu_copy_2d *copy, void *stream);
int wg_cu_memset_8(uint64_t to, uint8_t value, size_t count);
int wg_cu_memset_8_async(uint64_t to, uint8_t value, size_t count, void *stream);
int wg_cu_memset_2d_8(uint64_t to, size_t pitch, uint8_t value, size_t width, size_t height);
int wg_cu_memset_2d_8_async(uint64_t to, size_t pitch, uint8_t value, size_t width, size_t height,
                            void *stream);
int wg_cu_memset_16(uint64_t to, uint16_t value, size_t count);
int wg_cu_memset_16_async(uint64_t to, uint16_t value, size_t count, void *stream);
int wg_cu_memset_2d_16(uint64_t to, size_t pitch, uint16_t value, size_t width, size_t height);
int wg_cu_memset_2d_16_async(uint64_t to, size_t pitch, uint16_t value, size_t width, size_t height,
                             void *stream);
int wg_cu_memset_32(uint64_t to, uint32_t value, size_t count);
int wg_cu_memset_32_async(uint64_t to, uint32_t value, size_t count, void *stream);
int wg_cu_memset_2d_32(uint64_t to, size_t pitch, uint32_t value, size_t width, size_t height);
int wg_cu_memset_2d_32_async(uint64_t to, size_t pitch, uint32_t value, size_t width, size_t height,
                             void *stream);

/* devices.c */
int wg_cu_device_get(int *device, int ordinal);
int wg_cu_device_get_name(char *name, int size, int device);
int wg_cu_device_get_uuid(char *uuid, int device);
int wg_cu_device_get_luid(char *luid, unsigned *node_mask, int device);
int wg_cu_device_total_memory(size_t *size, int device);
int wg_cu_device_compute_capability(int *major, int *minor, int device);
int wg_cu_device_get_properties(int *properties, int device);
int wg_cu_device_supports_affinity(int *is_supported, int type, int device);

/* functions.c */
int wg_cu_func_get_attribute(int *value, int attribute, const void *kernel);
int wg_cu_func_load(const void *kernel);
int wg_cu_func_set_block_shape(const void *kernel, int x, int y, int z);
int wg_cu_func_is_loaded(int *state, const void *kernel);
int wg_cu_kernel_get_function(const void **function, const void *kernel);
int wg_cu_kernel_get_attribute(int *value, int attribute, const void *kernel, int device);
int wg_cuda_kernel_set_attribute(const void *kernel, int attribute, int value, int device);
int wg_cu_kernel_set_attribute(int attribute, int value, const void *kernel, int device);
int wg_cu_kernel_set_cache_config(const void *kernel, int config, int device);

/* launch.c */
int wg_cu_launch_kernel_ex(const struct wg_cu_launch_config *config, const void *kernel,
                           void **arguments, void **extra);
int wg_cu_launch_kernel(const void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared, void *stream,
                        void **arguments, void **extra);
int wg_cu_launch_cooperative_kernel(const void *kernel, unsigned grid_x, unsigned grid_y,
                                    unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                    unsigned shared, void *stream, void **arguments);
int wg_cu_best_block_size_with_flags(int *grid_size, int *block_size, const void *kernel,
                                     size_t (*shared_for)(int), size_t shared, int limit,
                                     unsigned flags);
int wg_cu_best_block_size(int *grid_size, int *block_size, const void *kernel,
                          size_t (*shared_for)(int), size_t shared, int limit);
int wg_cu_available_shared(size_t *size, const void *kernel, int blocks, int threads);
int wg_cu_active_clusters(int *count, const void *kernel, const struct wg_cu_launch_config *config);
int wg_cu_largest_cluster(int *size, const void *kernel, const struct wg_cu_launch_config *config);

/* lookup.c */
int wg_cu_get_proc_address(const char *name, wg_function **function, int release, uint64_t flags,
                           int *outcome);
int wg_cu_get_proc_address_11(const char *name, wg_function **function, int release,
                              uint64_t flags);
int wg_cuda_get_driver_entry_point(const char *name, wg_function **function, uint64_t flags,
                                   int *outcome);

/* mappings.c */
int wg_cu_map(uint64_t address, size_t size, size_t offset, const void *handle, uint64_t flags);
int wg_cu_unmap(uint64_t address, size_t size);
int wg_cu_set_access(uint64_t address, size_t size, const struct wg_cu_access *list, size_t length);
int wg_cu_get_access(uint64_t *rights, const struct wg_mem_location *location, uint64_t address);
int wg_cu_retain_mapped(void **handle, uint64_t address);

/* modules.c */
int wg_cu_module_load(void **module, const char *path);
int wg_cu_module_load_data_ex(void **module, const void *code, unsigned count, const int *options,
                              void **values);
int wg_cu_module_load_data(void **module, const void *code);
int wg_cu_module_unload(void *handle);
int wg_cu_module_get_loading_mode(int *mode);
int wg_cu_library_get_kernel(const void **kernel, void *library, const char *name);
int wg_cu_module_get_function(const void **function, void *handle, const char *name);
int wg_cu_module_get_global(uint64_t *address, size_t *size, void *handle, const char *name);
int wg_cu_library_get_module(void **handle, void *library);
int wg_cu_module_count_functions(unsigned *count, void *handle);
int wg_cu_module_list_functions(const void **functions, unsigned room, void *handle);
int wg_cu_library_count_kernels(unsigned *count, void *library);
int wg_cu_library_list_kernels(const void **kernels, unsigned room, void *library);
int wg_cu_library_get_unified_function(void **function, void *library, const char *name);
int wg_cu_func_get_module(void **handle, const void *function);
int wg_cu_kernel_get_library(void **library, const void *kernel);

/* physical.c */
int wg_cu_physical_create(void **handle, size_t size,
                          const struct wg_cu_allocation_properties *properties, uint64_t flags);
int wg_cu_physical_release(const void *handle);
int wg_cu_physical_granularity(size_t *size, const struct wg_cu_allocation_properties *properties,
                               int option);
int wg_cu_physical_properties(struct wg_cu_allocation_properties *properties, const void *handle);
int wg_cu_physical_export(int *file, const void *handle, int type, uint64_t flags);
int wg_cu_physical_import(void **handle, intptr_t descriptor, int type);

/* pointers.c */
int wg_cu_get_address_range(uint64_t *start, size_t *size, uint64_t address);
int wg_cu_pointer_get_attribute(void *value, int attribute, uint64_t address);
int wg_cu_pointer_set_attribute(const void *value, int attribute, uint64_t address);
int wg_cu_pointer_get_attributes(unsigned count, const int *attributes, void **values,
                                 uint64_t address);

/* reservations.c */
int wg_cu_address_reserve(uint64_t *address, size_t size, size_t alignment, uint64_t wanted,
                          uint64_t flags);
int wg_cu_address_free(uint64_t address, size_t size);

/* system.c */
int wg_cuda_device_get_by_bus_id(int *device, const char *text);
int wg_cuda_device_get_peer_attribute(const int *value, int attribute, int device, int peer);
int wg_cuda_device_get_peer_atomics(const unsigned *abilities, const int *operations,
                                    unsigned count, int device, int peer);
int wg_cuda_device_get_host_atomics(unsigned *abilities, const int *operations, unsigned count,
                                    int device);
int wg_cuda_set_valid_devices(const int *devices, int count);
int wg_cuda_flush_remote_writes(int target, int scope);
int wg_cuda_listener_register(int device, const void *function, void *data, uintptr_t *handle);
int wg_cuda_listener_unregister(int device, uintptr_t handle);

/* ../allocations.c */
int wg_cu_alloc_pitch(uint64_t *address, size_t *pitch, size_t width, size_t height,
                      unsigned element_size);

/* ../errors.c */
int wg_cu_get_error_name(int code, const char **name);
int wg_cu_get_error_string(int code, const char **text);

/* ../advice.c */
int wg_cuda_range_get_attributes(int **values, const size_t *sizes, const int *attributes,
                                 size_t count, uint64_t address, size_t size);
int wg_cuda_range_get_attribute(int *values, size_t values_size, int attribute, uint64_t address,
                                size_t size);

/* ../managed.c */
int wg_cuda_discard_batch(const uint64_t *addresses, const size_t *sizes, size_t count,
                          uint64_t flags, void *stream);
int wg_cuda_prefetch_batch(const uint64_t *addresses, const size_t *sizes, size_t count,
                           const struct wg_mem_location *locations, const size_t *firsts,
                           size_t location_count, uint64_t flags, void *stream);
