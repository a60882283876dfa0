#include "daemon/base/rtkit.h"

#ifdef HAVE_SYSTEMD

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <systemd/sd-bus.h>

#define RTKIT "org.freedesktop.RealtimeKit1"
#define RTKIT_PATH "/org/freedesktop/RealtimeKit1"

static void limit_running_time(rlim_t most_us)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_RTTIME, &limit) == 0 && limit.rlim_max > most_us)
        setrlimit(RLIMIT_RTTIME, &(struct rlimit){most_us / 2, most_us});
}

static bool ask(sd_bus *bus, pid_t thread, int priority, sd_bus_error *error)
{
    int32_t highest;
    int64_t most_us;
    if (sd_bus_get_property_trivial(bus, RTKIT, RTKIT_PATH, RTKIT, "MaxRealtimePriority", error,
                                    SD_BUS_TYPE_INT32, &highest) < 0 ||
        sd_bus_get_property_trivial(bus, RTKIT, RTKIT_PATH, RTKIT, "RTTimeUSecMax", error, SD_BUS_TYPE_INT64,
                                    &most_us) < 0)
        return false;
    limit_running_time((rlim_t)most_us);
    return sd_bus_call_method(bus, RTKIT, RTKIT_PATH, RTKIT, "MakeThreadRealtime", error, NULL, "tu",
                              (uint64_t)thread, (uint32_t)MIN(priority, highest)) >= 0;
}

static void explain(const sd_bus_error *error, struct fault *fault)
{
    if (sd_bus_error_has_name(error, SD_BUS_ERROR_SERVICE_UNKNOWN))
        fault_set(fault, FAULT_NOT_FOUND, "RTKit is not installed; install the package rtkit");
    else if (sd_bus_error_has_name(error, SD_BUS_ERROR_ACCESS_DENIED))
        fault_set(fault, FAULT_SYSTEM,
                  "RTKit refused; it serves only users who are logged in at this machine, and only so often");
    else
        fault_set(fault, FAULT_SYSTEM, "RTKit failed: %s", error->message ? error->message : "no answer");
}

bool rtkit_make_realtime(pid_t thread, int priority, struct fault *fault)
{
    sd_bus *bus;
    int result = sd_bus_open_system(&bus);
    if (result < 0)
        return fault_set(fault, FAULT_SYSTEM, "RTKit cannot be asked without the system's D-Bus: %s",
                         strerror(-result));
    sd_bus_error error = SD_BUS_ERROR_NULL;
    bool granted = ask(bus, thread, priority, &error);
    if (!granted)
        explain(&error, fault);
    sd_bus_error_free(&error);
    sd_bus_close_unref(bus);
    return granted;
}

#else

bool rtkit_make_realtime(pid_t thread, int priority, struct fault *fault)
{
    (void)thread, (void)priority;
    return fault_set(fault, FAULT_SYSTEM,
                     "RTKit cannot be asked, because foleyd was built without libsystemd");
}

#endif
