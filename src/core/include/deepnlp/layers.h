#pragma once

namespace deepnlp {

/// What an `Annotator` is to find besides sentences and tokens. Roles and trees take most of the
/// time.
struct Layers {
  bool tags = true, chunks = true, names = true, roles = true, trees = true;
};

}  // namespace deepnlp
