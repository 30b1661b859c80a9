#include "models/speech/viterbi.h"

#include <algorithm>
#include <cmath>

namespace deepnlp::core {
namespace {

constexpr int32_t no_history = -1;

/// The best path into a state, with the units that it has finished as a place in a list of links.
struct Path {
  double score = -INFINITY;
  int32_t history = no_history;
};

struct Link {
  int32_t unit, previous;
};

}  // namespace

/// best[t][p] = max(best[t - 1][p], best[t - 1][p - 1]) + emission
std::vector<int32_t> force_align(const Emissions& emissions, View<const int32_t> units) {
  const int64_t states = emissions.states, places = states * static_cast<int64_t>(units.size());
  std::vector<double> best(places, -INFINITY);
  std::vector<bool> advanced(emissions.frames * places);
  best[0] = 0;
  for (int64_t t = 0; t < emissions.frames; ++t) {
    for (int64_t p = std::min(t, places - 1); p >= 0; --p) {
      const bool advances = p > 0 && (p == t || best[p - 1] > best[p]);
      advanced[t * places + p] = advances;
      best[p] = best[p - advances] + emissions.at(t)[units[p / states] * states + p % states];
    }
  }
  std::vector<int32_t> path(emissions.frames);
  for (int64_t t = emissions.frames - 1, p = places - 1; t >= 0; --t) {
    path[t] = static_cast<int32_t>(p);
    p -= advanced[t * places + p];
  }
  return path;
}

std::vector<int32_t> decode(const Emissions& emissions, View<const double> transitions) {
  const int64_t units = emissions.units, states = emissions.states;
  std::vector<Path> paths(units * states), exits(units);
  std::vector<Link> links;

  // The best way to finish a unit and go on to `next`, a column of the transitions.
  const auto leave_for = [&](int64_t next) {
    Path best;
    for (int64_t unit = 0; unit < units; ++unit) {
      const double score = exits[unit].score + transitions[(unit + 1) * (units + 1) + next];
      if (score > best.score) best = {score, exits[unit].history};
    }
    return best;
  };

  for (int64_t t = 0; t < emissions.frames; ++t) {
    for (int64_t unit = 0; unit < units; ++unit) {
      const Path entry = t == 0 ? Path{transitions[unit + 1]} : leave_for(unit + 1);
      Path* own = &paths[unit * states];
      for (int64_t s = states - 1; s >= 0; --s) {
        const Path& before = s > 0 ? own[s - 1] : entry;
        if (before.score > own[s].score) own[s] = before;
        own[s].score += emissions.at(t)[unit * states + s];
      }
    }
    for (int32_t unit = 0; unit < units; ++unit) {
      const Path& last = paths[(unit + 1) * states - 1];
      exits[unit] = {last.score, static_cast<int32_t>(links.size())};
      links.push_back({unit, last.history});
    }
  }

  std::vector<int32_t> result;
  for (int32_t at = leave_for(0).history; at != no_history; at = links[at].previous) {
    result.push_back(links[at].unit);
  }
  std::reverse(result.begin(), result.end());
  return result;
}

}  // namespace deepnlp::core
