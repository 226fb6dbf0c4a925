/* Gives the embedded shaders to the first Vulkan device. */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#include "triangle.frag.h"
#include "triangle.vert.h"

static void require(int ok, const char *what) {
    if (ok) return;
    fprintf(stderr, "Could not %s\n", what);
    exit(1);
}

static void load(VkDevice device, const char *name, const uint32_t *code, size_t size) {
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkShaderModule module;
    require(vkCreateShaderModule(device, &info, NULL, &module) == VK_SUCCESS, "load a shader");
    printf("Loaded %s\n", name);
    vkDestroyShaderModule(device, module, NULL);
}

int main(void) {
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    require(vkCreateInstance(&instance_info, NULL, &instance) == VK_SUCCESS, "start Vulkan");

    uint32_t count = 1;
    VkPhysicalDevice gpu;
    require(vkEnumeratePhysicalDevices(instance, &count, &gpu) >= 0 && count, "find a device");

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &priority};
    VkDeviceCreateInfo device_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue};
    VkDevice device;
    require(vkCreateDevice(gpu, &device_info, NULL, &device) == VK_SUCCESS, "open the device");

    load(device, "triangle.vert", triangle_vert_spv, sizeof triangle_vert_spv);
    load(device, "triangle.frag", triangle_frag_spv, sizeof triangle_frag_spv);

    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
