#pragma once

namespace deepnlp {

/// What an `Annotator` is to find besides sentences and tokens, if it has that layer.
struct Layers {
  bool tags = true, chunks = true, names = true, roles = true, trees = true;
  bool features = true, lemmas = true, dependencies = true;

  static constexpr Layers none() {
    return {false, false, false, false, false, false, false, false};
  }

  /// Those that both have.
  constexpr Layers operator&(const Layers& other) const {
    return {tags && other.tags,     chunks && other.chunks,
            names && other.names,   roles && other.roles,
            trees && other.trees,   features && other.features,
            lemmas && other.lemmas, dependencies && other.dependencies};
  }
};

}  // namespace deepnlp
