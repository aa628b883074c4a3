/* The PMU appears only if the cores have the extension, the firmware describes its interrupt, the
 * driver is loaded, and the kernel stays mapped while programs run. User space cannot read the
 * register that tells the first, so that goes by the cores' design. */
#include "agent/spe/absence.h"

#include "agent/system.h"
#include "base/bits.h"
#include "base/text.h"
#include "wire/payload.h"

#define PLATFORM_FOLDER "/sys/bus/platform"
#define INSTEAD "sample on a counter instead, as with -e cache-misses@10000"

enum {
    IMPLEMENTER_ARM = 0x41
};

/* Cortex-A35, A53, A55, A57, A72, A73, A75, A76, A77, A510 and A520 */
static const uint16_t PARTS_WITHOUT[] = {0xd04, 0xd03, 0xd05, 0xd07, 0xd08, 0xd09,
                                         0xd0a, 0xd0b, 0xd0d, 0xd46, 0xd80};

static bool may_have_spe(uint32_t midr)
{
    for (size_t i = 0; i < PL_COUNT_OF(PARTS_WITHOUT); i++) {
        if (pl_bits(midr, 24, 8) == IMPLEMENTER_ARM && pl_bits(midr, 4, 12) == PARTS_WITHOUT[i])
            return false;
    }
    return true;
}

/* Counts the cores that tell their design, as those of an AArch64 kernel do. */
static size_t count_cores(bool only_capable)
{
    size_t count = 0;
    cpu_set_t online = pl_cpus_online();
    for (uint32_t cpu = 0; cpu < pl_cpus_end(&online); cpu++) {
        struct pl_line midr =
            pl_system_line(PL_CPU_FOLDER "/cpu%u/regs/identification/midr_el1", cpu);
        count +=
            *midr.text && (!only_capable || may_have_spe((uint32_t)strtoull(midr.text, NULL, 16)));
    }
    return count;
}

static bool is_described(void)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    struct pl_bytes rest = pl_system_list(&names, "*", PLATFORM_FOLDER "/devices");
    for (const char *name; (name = pl_list_next(&rest));) {
        struct pl_line alias = pl_system_line(PLATFORM_FOLDER "/devices/%s/modalias", name);
        /* As ACPI and the device tree have it. */
        if (pl_starts_with(name, "arm,spe-v") ||
            strstr(alias.text, "arm,statistical-profiling-extension"))
            return true;
    }
    return false;
}

static bool is_virtual(void)
{
    static const char *const makers[] = {"QEMU", "KVM", "Xen", "VMware", "Virtual", "dummy-virt"};
    const struct pl_line lines[] = {
        pl_system_line("/sys/class/dmi/id/sys_vendor"),
        pl_system_line("/sys/class/dmi/id/product_name"),
        pl_system_line("/sys/firmware/devicetree/base/compatible"),
    };
    for (size_t i = 0; i < PL_COUNT_OF(lines) * PL_COUNT_OF(makers); i++) {
        if (strstr(lines[i / PL_COUNT_OF(makers)].text, makers[i % PL_COUNT_OF(makers)]))
            return true;
    }
    return *pl_system_line("/sys/hypervisor/type").text;
}

static struct pl_spe_absence explain_idle_device(void)
{
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    if (!pl_system_list(&names, "arm_spe_pmu", PLATFORM_FOLDER "/drivers").size)
        return (struct pl_spe_absence){
            "the firmware describes it, but its driver is not loaded",
            "run `sudo modprobe arm_spe_pmu`, or build the kernel with CONFIG_ARM_SPE_PMU", false};
    if (strstr(pl_system_line(PL_CPU_FOLDER "/vulnerabilities/meltdown").text, "PTI"))
        return (struct pl_spe_absence){
            "its driver refuses to work with page table isolation",
            "boot with kpti=off, if this machine may do without that protection", false};
    return (struct pl_spe_absence){
        "its driver gave up, most likely because the firmware keeps the profiling buffer or page "
        "tables are isolated",
        "`dmesg | grep -i spe` tells which: update the firmware, or boot with kpti=off", false};
}

struct pl_spe_absence pl_explain_spe_absence(void)
{
    if (is_described())
        return explain_idle_device();
    if (!count_cores(false) && pl_kernel_arch() != PL_ARCH_AARCH64)
        return (struct pl_spe_absence){"only 64-bit Arm systems have it", INSTEAD, true};
    if (count_cores(false) && !count_cores(true))
        return (struct pl_spe_absence){"these cores are of designs that lack it", INSTEAD, true};
    if (is_virtual())
        return (struct pl_spe_absence){
            "this is a virtual machine, and hypervisors do not pass it on",
            "profile on the host, or on a bare-metal instance", false};
    return (struct pl_spe_absence){
        "the firmware does not describe it, or the cores lack it, or a hypervisor hides it",
        "if the cores have it, add an arm,statistical-profiling-extension-v1 node to the device "
        "tree, or turn SPE on in the firmware's settings",
        false};
}
