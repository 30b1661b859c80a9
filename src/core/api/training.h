// How every public class trains and scores. `convert` turns its data into the engine's. Without
// one, the data is a handle to the engine's already.
#pragma once

#include "api/access.h"
#include "models/classes.h"

namespace deepnlp::api {

/// Trains the kind that the options name, or else `usual`, whose family it must be of.
Model train(const core::Kind& usual, core::AnyData data, const Options& options,
            core::AnyData validation, const Model* earlier);

/// A session with so many threads.
core::Session scoring_session(int threads);

template <auto convert, class Given>
decltype(auto) to_engine(const Given& given) {
  if constexpr (std::is_null_pointer_v<decltype(convert)>) {
    return *Access::state(given);
  } else {
    return convert(given);
  }
}

template <auto convert = nullptr, class Given>
Model fit(const core::Kind& usual, const Given& given, const Options& options,
          const Given* validation, const Model* earlier = nullptr) {
  const auto& data = to_engine<convert>(given);
  if constexpr (std::is_constructible_v<core::Classes, decltype(data)>) {
    core::Classes(data).check(/*is_part=*/earlier != nullptr);
  }
  if (!validation) return train(usual, &data, options, {}, earlier);
  const auto& held_out = to_engine<convert>(*validation);
  return train(usual, &data, options, &held_out, earlier);
}

template <auto convert = nullptr, class Given>
Model partial_fit(const Model& earlier, const Given& given, const Options& options,
                  const Given* validation) {
  return fit<convert>(Access::engine(earlier).kind(), given, options, validation, &earlier);
}

template <auto convert = nullptr, class Given>
double score(const Model& model, const Given& given, int threads) {
  const auto& data = to_engine<convert>(given);
  return Access::engine(model).score(scoring_session(threads), &data);
}

}  // namespace deepnlp::api

/// Defines the members that most public classes declare alike. `usual` is the kind that `fit`
/// trains by default, and `names` is the member that lists the labels.
#define DEEPNLP_DEFINE_ESTIMATOR(Class, usual, convert, names)                               \
  Class::Class(const Model& model) : Model(api::require_family(model, usual)) {}             \
                                                                                             \
  Class Class::fit(const Data& data, const Options& options, const Data* validation) {       \
    return Class(api::fit<convert>(usual, data, options, validation));                       \
  }                                                                                          \
                                                                                             \
  Class Class::partial_fit(const Data& data, const Options& options, const Data* validation) \
      const {                                                                                \
    return Class(api::partial_fit<convert>(*this, data, options, validation));               \
  }                                                                                          \
                                                                                             \
  double Class::score(const Data& data, int threads) const {                                 \
    return api::score<convert>(*this, data, threads);                                        \
  }                                                                                          \
                                                                                             \
  std::vector<std::string_view> Class::names() const {                                       \
    return api::label_names(*this);                                                          \
  }
