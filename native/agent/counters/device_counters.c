/* The counters of devices in /sys/class: clocks, power, energy and temperature. */
#include <ctype.h>

#include "agent/counters/discover.h"
#include "base/text.h"

#define CLASS_FOLDER "/sys/class"

static const char POWER_GROUP[] = "Power and temperature";

/* Lower case, without the characters that mean something in -e, and unique. */
static const char *make_name(struct pl_counter_list *list, const char *kind, const char *device,
                             const char *part)
{
    char *name = (char *)pl_counter_text(list, "%s.%s%s%s", kind, device, *part ? "." : "", part);
    for (char *next = name; *next; next++)
        *next = isalnum((unsigned char)*next) || strchr("._-", *next)
                    ? (char)tolower((unsigned char)*next)
                    : '-';
    const char *unique = name;
    for (unsigned number = 2; !list->failed && pl_counter_find(list, unique); number++)
        unique = pl_counter_text(list, "%s-%u", name, number);
    return unique;
}

static void add_devfreq(struct pl_counter_list *list, const char *device, const char *folder)
{
    struct pl_counter_entry entry = {make_name(list, "devfreq", device, "frequency"),
                                     pl_counter_text(list, "%s: clock frequency", device), "Hz",
                                     PL_READING_LEVEL, .group = "GPU and other devices"};
    pl_counter_add_file(list, entry, pl_counter_text(list, "%s/cur_freq", folder));
    /* Mainline has no such file. Vendors' kernels have one of these, starting with a percentage. */
    static const char *const load_files[] = {"load", "gpu_load", "device/utilisation"};
    entry.name = make_name(list, "devfreq", device, "load");
    entry.title = pl_counter_text(list, "%s: load", device);
    entry.unit = "%";
    for (size_t i = 0; i < PL_COUNT_OF(load_files); i++) {
        if (pl_counter_add_file(list, entry, pl_counter_text(list, "%s/%s", folder, load_files[i])))
            break;
    }
}

/* The units are those of Documentation/hwmon/sysfs-interface.rst. */
static void add_hwmon(struct pl_counter_list *list, const char *device, const char *folder)
{
    static const struct {
        const char *pattern;
        const char *kind;
        const char *unit;
        double scale;
    } sensors[] = {
        {"power[0-9]*_input", "power", "W", 1e-6},
        {"power[0-9]*_average", "power", "W", 1e-6},
        {"energy[0-9]*_input", "energy", "J", 1e-6},
        {"in[0-9]*_input", "voltage", "V", 1e-3},
        {"curr[0-9]*_input", "current", "A", 1e-3},
        {"fan[0-9]*_input", "fan", "rpm", 1},
        {"temp[0-9]*_input", "temperature", "°C", 1e-3},
    };
    /* Older drivers keep their files with the parent device. */
    if (!*pl_system_line("%s/name", folder).text)
        folder = pl_counter_text(list, "%s/device", folder);
    struct pl_line chip = pl_system_line("%s/name", folder);
    const char *chip_name = *chip.text ? chip.text : device;
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (size_t i = 0; i < PL_COUNT_OF(sensors); i++) {
        struct pl_bytes rest = pl_system_list(&names, sensors[i].pattern, "%s", folder);
        for (const char *file; (file = pl_list_next(&rest));) {
            const char *channel = pl_counter_text(list, "%.*s", (int)strcspn(file, "_"), file);
            struct pl_line label = pl_system_line("%s/%s_label", folder, channel);
            const char *part = *label.text ? label.text : channel;
            struct pl_counter_entry entry = {
                make_name(list, sensors[i].kind, chip_name, part),
                pl_counter_text(list, "%s: %s of %s", chip_name, sensors[i].kind, part),
                sensors[i].unit,
                pl_equals(sensors[i].kind, "energy") ? PL_READING_DELTA : PL_READING_LEVEL,
                sensors[i].scale,
                .group = POWER_GROUP};
            pl_counter_add_file(list, entry, pl_counter_text(list, "%s/%s", folder, file));
        }
    }
}

static void add_powercap(struct pl_counter_list *list, const char *device, const char *folder)
{
    struct pl_line zone = pl_system_line("%s/name", folder);
    const char *name = *zone.text ? zone.text : device;
    struct pl_counter_entry entry = {make_name(list, "energy", name, ""),
                                     pl_counter_text(list, "%s: energy of %s", device, name), "J",
                                     .scale = 1e-6, .group = POWER_GROUP};
    struct pl_counter *counter =
        pl_counter_add_file(list, entry, pl_counter_text(list, "%s/energy_uj", folder));
    if (counter) {
        counter->probes.items[0].highest =
            (uint64_t)pl_system_number(0, "%s/max_energy_range_uj", folder);
        return;
    }
    entry.name = make_name(list, "power", name, "");
    entry.title = pl_counter_text(list, "%s: power of %s", device, name);
    entry.unit = "W";
    entry.counter_class = PL_READING_LEVEL;
    pl_counter_add_file(list, entry, pl_counter_text(list, "%s/power_uw", folder));
}

static void add_thermal_zone(struct pl_counter_list *list, const char *device, const char *folder)
{
    struct pl_line type = pl_system_line("%s/type", folder);
    const char *name = *type.text ? type.text : device;
    struct pl_counter_entry entry = {make_name(list, "temperature", name, ""),
                                     pl_counter_text(list, "%s: temperature", name),
                                     "°C",
                                     PL_READING_LEVEL,
                                     1e-3,
                                     .group = POWER_GROUP};
    pl_counter_add_file(list, entry, pl_counter_text(list, "%s/temp", folder));
}

void pl_discover_device_counters(struct pl_counter_list *list)
{
    static const struct {
        const char *class_name;
        const char *pattern;
        void (*add)(struct pl_counter_list *list, const char *device, const char *folder);
    } classes[] = {
        {"hwmon", "*", add_hwmon},
        {"powercap", "*", add_powercap},
        {"thermal", "thermal_zone*", add_thermal_zone},
        {"devfreq", "*", add_devfreq},
    };
    PL_AUTO_BUFFER struct pl_buffer names = {0};
    for (size_t i = 0; i < PL_COUNT_OF(classes); i++) {
        const char *class_name = classes[i].class_name;
        struct pl_bytes rest =
            pl_system_list(&names, classes[i].pattern, CLASS_FOLDER "/%s", class_name);
        for (const char *device; (device = pl_list_next(&rest));)
            classes[i].add(list, device,
                           pl_counter_text(list, CLASS_FOLDER "/%s/%s", class_name, device));
    }
}
