#include "models/speech/acoustic_model.h"

#include <numeric>

namespace deepnlp::core {
namespace {

Vocabulary name_states(const Vocabulary& units, int64_t states) {
  constexpr int32_t most_units = 4096;  // Decoding a frame costs their square.
  if (units.size() < 1 || units.size() > most_units) {
    reject("the transcripts have ", units.size(), " different units; there may be 1 to ",
           most_units);
  }
  Vocabulary names;
  for (int64_t state = 0; state < units.size() * states; ++state) {
    names.add(std::to_string(state));
  }
  return names;
}

}  // namespace

AcousticShape::AcousticShape(Options& options)
    : network(options, true), window(options.integer("window")), states(options.integer("states")) {
  if (window % 2 == 0) reject("window must be odd, so that it has a middle frame, not ", window);
}

Decoding Decoding::changed_by(Options& options) const {
  return {options.number("lm_weight", lm_weight),
          options.number("insertion_penalty", insertion_penalty)};
}

AcousticModel::AcousticModel(const AcousticShape& shape, int64_t features, Vocabulary units)
    : Dbn(shape.network, shape.window * features, name_states(units, shape.states)),
      state_counts(parameters_.add_bias("state_counts", 1, labels().size())),
      bigram_counts(parameters_.add_bias("bigram_counts", units.size() + 1, units.size() + 1)),
      shape_(shape),
      units_(std::move(units)) {
  freeze({&state_counts, &bigram_counts});
}

AcousticModel::AcousticModel(const Archive& file)
    : AcousticModel(from_settings<AcousticShape>(file), saved_inputs(file), {file, "units"}) {
  read(file);
  Options saved(file.get("decoding"), kind().options);
  decoding = decoding.changed_by(saved);
  if (notes().count("options") == 0) return;
  Options latest(notes().at("options"),
                 kind().options);  // They may have been changed since the training.
  decoding = decoding.changed_by(latest);
}

/// The file's `inputs` are those of one frame.
void AcousticModel::write_extras(ArchiveWriter& file) const {
  const auto count = static_cast<int32_t>(features());
  file.add<int32_t>("inputs", {&count, 1});
  units_.write(file, "units");
  JsonObject chosen;
  chosen.number("lm_weight", decoding.lm_weight);
  chosen.number("insertion_penalty", decoding.insertion_penalty);
  file.set("decoding", chosen.text);
}

void AcousticModel::check(const Utterances& x) const {
  if (x.frames.count > 0 && x.frames.cols != features()) {
    reject("the frames have ", x.frames.cols, " features, but the model takes ", features());
  }
  for (int64_t index = 0; index < x.size(); ++index) {
    const auto [first, end] = x.frames_of(index);
    for (const float value :
         x.frames.values.slice(first * features(), (end - first) * features())) {
      if (!std::isfinite(value)) reject("utterance ", index, " holds NaN or infinity");
    }
  }
}

std::vector<std::vector<int32_t>> AcousticModel::encode(const Utterances& x,
                                                        const Transcripts& y) const {
  if (x.size() != static_cast<int64_t>(y.units.size())) {
    reject("there are ", x.size(), " utterances but ", y.units.size(), " transcripts");
  }
  std::vector<std::vector<int32_t>> encoded = y.units;
  for (std::vector<int32_t>& transcript : encoded) {
    for (int32_t& unit : transcript) {
      unit = units_.find(y.names[unit]);
    }
  }
  return encoded;
}

void AcousticModel::check_alignable(const Utterances& x,
                                    const std::vector<std::vector<int32_t>>& y) const {
  constexpr int64_t most_cells = int64_t{1} << 30;
  for (int64_t index = 0; index < x.size(); ++index) {
    const int64_t frames = x.frames_of(index).end - x.frames_of(index).begin;
    const int64_t places = static_cast<int64_t>(y[index].size()) * states();
    if (places == 0) reject("transcript ", index, " is empty; give silence a unit of its own");
    if (std::count(y[index].begin(), y[index].end(), Vocabulary::absent) > 0) {
      reject("transcript ", index, " has a unit that the model has not learned");
    }
    if (frames < places) {
      reject("utterance ", index, " has ", frames, " frames, too few for ", y[index].size(),
             " units of ", states(), " states each; use fewer states, or leave it out");
    }
    if (frames * places > most_cells)
      reject("utterance ", index, " is too long to align; split it");
  }
}

std::vector<float> AcousticModel::download(const Parameter& parameter) const {
  std::vector<float> values(parameter.value().size());
  make_backend(device(), 1)->download(parameter.value(), values.data());
  return values;
}

/// P(j | i) = (count(i, j) + P(j)) / (count(i) + 1), where P(j) is the unigram with one added.
std::vector<double> AcousticModel::transitions(const Decoding& chosen) const {
  const int64_t size = bigram_counts.rows;
  const std::vector<float> counts = download(bigram_counts);
  std::vector<double> from(size), to(size), scores(counts.size());
  for (int64_t at = 0; at < size * size; ++at) {
    from[at / size] += counts[at];
    to[at % size] += counts[at];
  }
  const double all = std::accumulate(to.begin(), to.end(), static_cast<double>(size));
  for (int64_t at = 0; at < size * size; ++at) {
    const double bigram = (counts[at] + (to[at % size] + 1) / all) / (from[at / size] + 1);
    const double penalty = at % size == 0 ? 0 : chosen.insertion_penalty;
    scores[at] = chosen.lm_weight * std::log(bigram) - penalty;
  }
  return scores;
}

Emissions AcousticModel::emissions(const Utterances& x, int64_t index,
                                   RowWorkspace& workspace) const {
  const Windows windows(x, {index, index + 1}, window());
  const int64_t frames = windows.rows().count;
  Emissions result = {std::vector<float>(frames * state_counts.cols), frames, units_.size(),
                      states()};
  workspace.evaluate(Output::scores, windows.rows(), {0, frames}, result.values.data());
  return result;
}

/// The scores are scaled likelihoods: log P(state | frame) - log P(state). Neither term is
/// normalised, which adds a constant to each frame's scores that no path can gain from.
Tensor AcousticModel::compute(Output output, const Batch& x) const {
  const Tensor z = Dbn::compute(output, x);
  if (output != Output::scores) return z;
  const Tensor log_prior = log(x.tape().parameter(state_counts) + 1);
  return z - broadcast(log_prior, z.rows(), z.cols());
}

std::vector<std::vector<int32_t>> AcousticModel::search_each(const Utterances& x, int threads,
                                                             Monitor& monitor,
                                                             const Search& search) const {
  std::vector<std::vector<int32_t>> results(x.size());
  for (int64_t first = 0, group = 32 * threads; first < x.size(); first += group) {
    parallel_for(threads, std::min(group, x.size() - first), 1, [&](Range share, int) {
      workspaces().use<RowWorkspace>(*this, [&](RowWorkspace& workspace) {
        for (int64_t index = first + share.begin; index < first + share.end; ++index) {
          results[index] = search(index, emissions(x, index, workspace));
        }
      });
    });
    monitor.poll();
  }
  return results;
}

std::vector<std::vector<int32_t>> AcousticModel::recognize(const Utterances& x,
                                                           const Decoding& chosen, int threads,
                                                           Monitor& monitor) const {
  const std::vector<double> scores = transitions(chosen);
  return search_each(x, threads, monitor, [&](int64_t, const Emissions& emissions) {
    return decode(emissions, scores);
  });
}

std::vector<std::vector<int32_t>> AcousticModel::align(const Utterances& x,
                                                       const std::vector<std::vector<int32_t>>& y,
                                                       int threads, Monitor& monitor) const {
  return search_each(x, threads, monitor, [&](int64_t index, const Emissions& emissions) {
    return force_align(emissions, y[index]);
  });
}

double AcousticModel::score(const Session& session, AnyData data) const {
  const auto& [frames, transcripts] = data.as<Speech>();
  const Utterances utterances = frames.utterances();
  check(utterances);
  const auto said = encode(utterances, transcripts);
  Monitor monitor(session.on_progress);
  const auto heard = recognize(utterances, decoding, session.threads, monitor);
  double errors = 0, units = 0;
  for (size_t index = 0; index < heard.size(); ++index) {
    errors += static_cast<double>(edit_distance(said[index], heard[index]));
    units += static_cast<double>(said[index].size());
  }
  if (units == 0) reject("there are no examples to score");
  return 1 - errors / units;
}

}  // namespace deepnlp::core
