#include "api/crd/window_spec.h"

#include "base/text.h"

namespace na::api {
namespace {

Result<const std::chrono::time_zone*> zone_named(const std::string& name) try {
  return std::chrono::locate_zone(name);
} catch (const std::runtime_error&) {
  return fail("timeZone: {} is not a time zone such as Europe/Berlin", excerpt(name));
}

/// A date alone is that whole day: its beginning as a start, and its end as an end.
Result<Instant> time_in(const std::chrono::time_zone& zone, std::string text, bool is_end) {
  if (text.size() > 10 && text[10] == ' ') text[10] = 'T';
  if (const auto with_offset = parse_rfc3339(text)) return with_offset;
  for (const std::string_view rest : {"Z", ":00Z", "T00:00:00Z"}) {
    const auto as_utc = parse_rfc3339(text + std::string(rest));
    if (!as_utc) continue;
    const std::chrono::local_time<Duration> local(as_utc->time_since_epoch() +
                                                  (is_end && rest.starts_with('T') ? kDay : 0s));
    return zone.to_sys(local, is_end ? std::chrono::choose::latest : std::chrono::choose::earliest);
  }
  return fail("{} is not a date or time such as 2027-11-26 or 2027-11-26T08:00", excerpt(text));
}

}  // namespace

// NOLINTNEXTLINE(misc-use-anonymous-namespace): Fields::object would not find it there.
static void describe(Fields& f, WindowSizeSpec& size) {
  f.value({.name = "extraPercent",
           .doc = "Request this much more than the usual peak and its margin.",
           .min = 0,
           .max = 10'000},
          &size.extra_percent);
  f.value({"min", "Request at least this, in each container that is resized."}, &size.min);
}

void describe(Fields& fields, WindowSpec& window) {
  fields.value({.name = "name", .doc = "Shown in the status.", .required = true}, &window.name);
  fields.value({"timeZone", "Such as Europe/Berlin. Default: UTC."}, &window.time_zone);
  fields.value({"start", "When a dated window opens, such as 2027-11-26 or 2027-11-26T08:00."},
               &window.start);
  fields.value({"end", "When it closes. A date alone includes that day."}, &window.end);
  fields.value({"schedule", "When a recurring window opens, as in a CronJob."}, &window.schedule);
  fields.value({.name = "duration",
                .doc = "How long it stays open. It is needed with schedule, and may replace end.",
                .min = 1,
                .max = seconds(92 * kDay)},
               &window.duration);
  fields.value({.name = "lead",
                .doc = "How long before it opens pods grow and cuts stop. Default: 30m.",
                .max = seconds(7 * kDay)},
               &window.lead);
  fields.object({"cpu", "More CPU. Default: only no cuts."}, window.sizes.cpu);
  fields.object({"memory", "More memory. Default: only no cuts."}, window.sizes.memory);
  fields.value({"ignoreUsage",
                "Forget its usage once it closes. Default: true, unless it comes every week."},
               &window.ignore_usage);
}

Result<model::Window> window_of(const WindowSpec& spec) {
  const std::string zone_name = spec.time_zone.empty() ? "UTC" : spec.time_zone;
  const std::chrono::time_zone& zone = *NA_TRY(zone_named(zone_name));
  if (spec.start.empty() == spec.schedule.empty())
    return fail("start: exactly one of start and schedule must be set");
  if (!spec.schedule.empty() && (!spec.duration || !spec.end.empty()))
    return fail("duration: is needed with schedule, in place of end");
  if (spec.end.empty() != spec.duration.has_value())
    return fail("end: exactly one of end and duration must be set");

  model::Window window{
      .name = spec.name, .length = spec.duration.value_or(0s), .lead = spec.lead.value_or(30min)};
  if (spec.schedule.empty()) {
    window.start = NA_TRY(within("start", time_in(zone, spec.start, false)));
  } else {
    window.schedule = NA_TRY(within("schedule", model::Schedule::parse(spec.schedule, zone_name)));
  }
  if (!spec.end.empty())
    window.length = NA_TRY(within("end", time_in(zone, spec.end, true))) - window.start;
  if (window.length <= 0s) return fail("end: must be after start");
  // What comes every week is the normal cycle, for which nodes must keep room.
  window.ignores_usage =
      spec.ignore_usage.value_or(!window.schedule || !window.schedule->fires_every_week());
  for (const model::Resource resource : model::kResources) {
    if (const auto& size = spec.sizes[resource])
      window.sizes[resource] = {size->extra_percent,
                                size->min ? amount_of(resource, *size->min) : 0};
  }
  return window;
}

}  // namespace na::api
