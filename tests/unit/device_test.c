/* common/memory's device functions, on the stand-in driver. The tests run in order. */
#include "tests/support/unit.h"

#include "common/base/text.h"
#include "common/memory/cuda_driver.h"
#include "common/memory/device.h"
#include "common/memory/pinned_buffer.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <unistd.h>

static char *driver_path;

static void test_driver_loaded_later_is_detected(void **)
{
    assert_false(may_have_device_memory());
    assert_int_equal(get_memory_type(&driver_path), MEMORY_HOST);
    assert_null(dlopen(CUDA_LIBRARY_NAME, RTLD_LAZY | RTLD_NOLOAD));
    void *unrelated = dlopen("libresolv.so.2", RTLD_LAZY);
    assert_false(may_have_device_memory());
    assert_int_equal(dlclose(unrelated), 0);
    assert_null(*driver_detection.next_library);
    assert_non_null(dlopen(driver_path, RTLD_LAZY));
    assert_true(may_have_device_memory());
    assert_false(has_foreign_gpu_driver());
    assert_int_equal(get_memory_type(&driver_path), MEMORY_HOST); /* before cuInit */
}

static void test_missing_device_is_an_error(void **)
{
    struct error error;
    setenv("FAKE_CUDA_DEVICES", "0", true);
    assert_fails_with(device_open(0, &error), error, "no CUDA device");
    setenv("FAKE_CUDA_DEVICES", "2", true);
    assert_ok(device_open(3, &error), error);
    int ordinal = 0;
    void *device = device_allocate(1, MEMORY_CUDA);
    assert_int_equal(
        cuda.cuPointerGetAttributes(1, &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL},
                                    (void *[]){&ordinal}, (uintptr_t)device),
        CUDA_SUCCESS);
    assert_int_equal(ordinal, 1);
    device_free(device);
}

static void test_stand_in_memory_is_not_readable_by_the_cpu(void **)
{
    int descriptors[2];
    char *device = device_allocate(1, MEMORY_CUDA);
    assert_int_equal(pipe(descriptors), 0);
    assert_int_equal(write(descriptors[1], device, 1), -1);
    assert_int_equal(errno, EFAULT);
    device_free(device);
}

static void test_copies_need_no_current_context(void **)
{
    static const char text[] = "device memory";
    assert_int_equal(cuda.cuCtxSetCurrent(nullptr), CUDA_SUCCESS);
    char *device = device_allocate(sizeof text, MEMORY_CUDA);
    char *managed = device_allocate(sizeof text, MEMORY_MANAGED);
    char *pinned = pinned_allocate(sizeof text);
    assert_int_equal(get_memory_type(device + 1), MEMORY_CUDA);
    assert_int_equal(get_memory_type(managed), MEMORY_MANAGED);
    assert_int_equal(get_memory_type(pinned), MEMORY_HOST);
    device_copy_async(device, text, sizeof text);
    device_copy_async(managed, device, sizeof text);
    device_copy_async(pinned, managed, sizeof text);
    assert_string_not_equal(pinned, text);
    assert_true(device_synchronize());
    assert_string_equal(pinned, text);
    assert_int_not_equal(cuda.cuMemAlloc_v2(&(CUdeviceptr){}, 1),
                         CUDA_SUCCESS); /* still no context */

    device_copy_async(device + 1, text, sizeof text);
    assert_false(device_synchronize());
    assert_true(device_synchronize());
    pinned_free(pinned);
    device_free(managed);
    device_free(device);
}

static void test_pinned_buffer_is_reused_and_falls_back(void **)
{
    struct pinned_buffer buffer = {};
    char *data = pinned_buffer_reserve(&buffer, 1 << 20);
    setenv("FAKE_CUDA_FAIL", "cuMemHostAlloc", true);
    assert_ptr_equal(pinned_buffer_reserve(&buffer, 1000), data);
    assert_false(buffer.is_pageable);
    assert_non_null(pinned_buffer_reserve(&buffer, 2 << 20));
    assert_true(buffer.is_pageable);
    unsetenv("FAKE_CUDA_FAIL");
    pinned_buffer_free(&buffer);
}

static void test_foreign_driver_makes_host_pointers_unknown(void **)
{
    char *path = string_format("%s/libhsa-runtime64.so.1", dirname(driver_path));
    assert_non_null(dlopen(path, RTLD_LAZY));
    assert_int_equal(get_memory_type(path), MEMORY_UNKNOWN);
    assume_host_buffers();
    assert_false(may_have_device_memory());
    assert_int_equal(get_memory_type(path), MEMORY_HOST);
    free(path);
}

int main(int, char **argv)
{
    driver_path = string_format("%s/../cuda/" CUDA_LIBRARY_NAME, dirname(argv[0]));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_driver_loaded_later_is_detected),
        cmocka_unit_test(test_missing_device_is_an_error),
        cmocka_unit_test(test_stand_in_memory_is_not_readable_by_the_cpu),
        cmocka_unit_test(test_copies_need_no_current_context),
        cmocka_unit_test(test_pinned_buffer_is_reused_and_falls_back),
        cmocka_unit_test(test_foreign_driver_makes_host_pointers_unknown),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
