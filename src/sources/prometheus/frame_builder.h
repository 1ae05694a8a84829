#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "history/frame.h"
#include "sources/prometheus/api.h"

namespace na::sources {

/// Turns streams, which run along time, into frames, which run across pods.
class FrameBuilder {
 public:
  void add(const std::string& pod, const std::string& container, model::Resource resource,
           double scale, const Stream& stream) {
    const size_t column = columns_.try_emplace({pod, container}, columns_.size()).first->second;
    for (const auto& [at, value] : stream.points) {
      const double usage = history::usage_or_gap(resource, value * scale);
      if (history::is_gap(usage)) continue;
      double& cell = cells_[at][column].usage[resource];
      cell = std::fmax(cell, usage);
    }
  }

  void add_unreclaimable(const std::string& pod, const std::string& container,
                         const Stream& stream) {
    amend(pod, container, stream, [](Cell& cell, double value) {
      cell.unreclaimable = history::usage_or_gap(model::Resource::kMemory, value);
    });
  }

  /// For a stream of `pressure_query`.
  void add_pressure(const std::string& pod, const std::string& container, const Stream& stream) {
    const std::string of = stream.label("of");
    amend(pod, container, stream, [&](Cell& cell, double value) {
      float& stalled = of == "cpu" ? cell.pressure.stalled.cpu : cell.pressure.stalled.memory;
      (of == "throttled" ? cell.pressure.throttled : stalled) =
          static_cast<float>(std::fmin(value, 1));
    });
  }

  bool empty() const { return cells_.empty(); }

  std::vector<history::Frame> build() const {
    std::vector<const Key*> keys(columns_.size());
    for (const auto& [key, column] : columns_) keys[column] = &key;
    std::vector<history::Frame> frames;
    for (const auto& [at, row] : cells_) {
      history::Frame& frame = frames.emplace_back(at);
      for (const auto& [column, cell] : row) {
        frame.readings.emplace_back(keys[column]->first, keys[column]->second, cell.usage,
                                    cell.unreclaimable, std::nullopt, cell.pressure);
      }
    }
    return frames;
  }

 private:
  using Key = std::pair<std::string, std::string>;
  struct Cell {
    model::PerResource<double> usage{history::kGap, history::kGap};
    double unreclaimable = history::kGap;
    history::Pressure pressure;
  };

  /// Only where there is usage already: a dead container's last sample is echoed for minutes.
  void amend(const std::string& pod, const std::string& container, const Stream& stream,
             const std::function<void(Cell&, double)>& set) {
    const auto column = columns_.find({pod, container});
    if (column == columns_.end()) return;
    for (const auto& [at, value] : stream.points) {
      const auto row = cells_.find(at);
      if (row == cells_.end()) continue;
      if (const auto cell = row->second.find(column->second); cell != row->second.end())
        set(cell->second, value);
    }
  }

  std::map<Key, size_t> columns_;
  std::map<Instant, std::map<size_t, Cell>> cells_;
};

}  // namespace na::sources
