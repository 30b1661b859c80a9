#include "bindings/texts.h"
#include "models/distributional/clusters.h"
#include "models/distributional/neighbor_counts.h"

namespace deepnlp::bindings {
namespace {

const OptionTable study_options = {{
                                       Option::integer("n_clusters", varies, 2, 4096),
                                       Option::integer("epochs", varies, 1, 1'000'000),
                                       Option::integer("random_state", 0, 0, INT64_MAX),
                                       Option::number("alpha", 0.1, Bounds::positive),
                                       Option::number("beta", 0.01, Bounds::positive),
                                       Option::integer("window", 2, 1, Corpus::margin),
                                       Option::flag("positional", false),
                                   },
                                   {&word_count_options}};

/// What every method starts with. It needs no GIL.
struct Study {
  Study(const Session& session, std::string_view json, const Corpus& text)
      : corpus(text),
        options(json, study_options),
        words(text, options.flag("lowercase"), options, nullptr),
        backend(make_backend(Device::cpu, session.threads)),
        monitor(session.on_progress) {}

  ClusterTask task(int64_t usual_count, bool is_hard = true) {
    int64_t count = options.integer("n_clusters", usual_count);
    if (is_hard) count = std::min<int64_t>(count, words.size() - WordCounts::first_word);
    return {corpus, words, static_cast<int32_t>(count), *backend, monitor};
  }

  int64_t epochs(int64_t usual) { return options.integer("epochs", usual); }

  const Corpus& corpus;
  Options options;
  WordCounts words;
  std::unique_ptr<Backend> backend;
  Monitor monitor;
};

template <class T>
Array<T> to_array(const std::vector<T>& values, size_t skipped = 0) {
  return Array<T>(static_cast<py::ssize_t>(values.size() - skipped), values.data() + skipped);
}

/// The words, and what the method made of them.
template <class Method, class Convert>
auto studying(Method method, Convert convert) {
  return [=](const Session& session, std::string_view options, const Corpus& corpus) {
    std::optional<Study> study;
    const auto found = without_gil([&] { return method(study.emplace(session, options, corpus)); });
    return py::make_tuple(list_words(study->words), convert(found, study->words));
  };
}

template <class T>
std::vector<T> of_words(const std::vector<T>& all, const WordCounts&) {
  return {all.begin() + WordCounts::first_word, all.end()};
}

py::tuple soft_clusters(const SoftClusters& found, const WordCounts& words) {
  const size_t width = found.shares.size() / words.size();
  return py::make_tuple(to_array(found.shares, WordCounts::first_word * width),
                        found.log_likelihoods);
}

SoftClusters run_lda(Study& study) {
  Options& options = study.options;
  const RandomKey key = {static_cast<uint64_t>(options.integer("random_state"))};
  return lda_clusters(study.task(100, false), study.epochs(30), options.number("alpha"),
                      options.number("beta"), key);
}

NeighborCounts run_counting(Study& study) {
  constexpr int32_t most_contexts = 10'000;
  const auto window = static_cast<int32_t>(study.options.integer("window"));
  std::vector<int32_t> offsets;
  for (int32_t offset = -window; offset <= window; ++offset) {
    if (offset != 0) offsets.push_back(offset);
  }
  return count_neighbors(study.corpus, study.words, offsets,
                         std::min(study.words.size(), WordCounts::first_word + most_contexts),
                         study.options.flag("positional"), study.monitor);
}

/// As SciPy's csr_array takes it.
py::tuple neighbor_matrix(const NeighborCounts& found, const WordCounts&) {
  std::vector<float> counts;
  std::vector<int32_t> columns;
  for (const auto [column, count] : found.entries) {
    counts.push_back(static_cast<float>(count));
    columns.push_back(column);
  }
  return py::make_tuple(to_array(counts), to_array(columns),
                        to_array(found.starts, WordCounts::first_word));
}

}  // namespace

void bind_distributional(py::module_& module) {
  const auto brown = [](Study& study) { return brown_clusters(study.task(256)); };
  const auto exchange = [](Study& study) {
    return exchange_clusters(study.task(256), study.epochs(10));
  };
  const auto hmm = [](Study& study) { return hmm_clusters(study.task(64), study.epochs(10)); };
  module.def("brown_clusters", studying(brown, of_words<std::string>));
  module.def("exchange_clusters", studying(exchange, of_words<int32_t>));
  module.def("lda_clusters", studying(run_lda, soft_clusters));
  module.def("hmm_clusters", studying(hmm, soft_clusters));
  module.def("count_neighbors", studying(run_counting, neighbor_matrix));
}

}  // namespace deepnlp::bindings
