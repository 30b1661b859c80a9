// An encoder that ends in a window or a BiLSTM, with two heads: one finds a sentence's predicates,
// and the other finds the arguments of each.
#pragma once

#include "models/model.h"
#include "models/roles/predicate_head.h"
#include "models/roles/role_head.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

struct RoleShape {
  explicit RoleShape(Options& options);

  int64_t dim;
  RecurrentShape recurrent;
  int64_t window;
  int64_t filters;
  NetworkShape network;
  Tokenizer tokenizer;
};

/// A long sentence is read in overlapping parts, so that time and memory are linear in its length.
struct Excerpt {
  /// How many words either side of a predicate its arguments are looked for in.
  static constexpr int64_t reach = 128;

  static std::vector<Excerpt> cut(const Sentences& sentences);

  int32_t sentence;
  Range own;   ///< The tokens whose predicates it deals with.
  Range read;  ///< Those, and their surroundings.
};

/// Calls `visit(sentence, frame, the excerpt that owns its predicate)`.
template <class Visit>
void for_each_frame(const std::vector<Excerpt>& excerpts, const std::vector<Frames>& given,
                    Visit visit) {
  for (size_t first = 0; first < excerpts.size(); ++first) {
    const int32_t sentence = excerpts[first].sentence;
    if (first > 0 && excerpts[first - 1].sentence == sentence) continue;
    for (const Frame& frame : given[sentence]) {
      visit(sentence, frame, first + frame.predicate / Excerpt::reach);
    }
  }
}

extern const Kind roles_kind;

class RoleLabeler final : public Model {
 public:
  static constexpr FeatureTemplate features = {WordShape::pattern, 3, 0, 0};

  /// A tag set that knows only the predicate.
  static TagSet initial_tags();

  RoleLabeler(const RoleShape& shape, Lexicon lexicon, TagSet tags);
  explicit RoleLabeler(const Archive& file);

  const Kind& kind() const override { return roles_kind; }
  std::vector<std::string_view> label_names() const override;
  bool continues_with(std::string_view, size_t) const override {
    return encoder().lexicon().vectors();
  }

  /// Of `FramedSentences`: span F1 of the arguments, with the predicates given.
  double score(const Session& session, AnyData data) const override;
  const RoleShape& shape() const { return shape_; }
  const SequenceEncoder& encoder() const { return encoder_; }
  Lexicon& lexicon() { return encoder_.words().lexicon(); }
  const RoleHead& role_head() const { return role_head_; }
  const PredicateHead& predicate_head() const { return predicate_head_; }

 private:
  void write_extras(ArchiveWriter& file) const override;

  RoleShape shape_;
  SequenceEncoder encoder_;
  Floor context_;
  RoleHead role_head_;
  PredicateHead predicate_head_;
};

struct RoleRequest {
  /// For each sentence, frames of which only the predicates are read. If null, they are detected.
  const std::vector<Frames>* predicates = nullptr;
  bool with_confidence = false;
};

/// The frames of each sentence, in the order of any given predicates. Threads share the work.
std::vector<Frames> label_roles(const RoleLabeler& model, const Sentences& sentences,
                                const RoleRequest& request, int threads);

}  // namespace deepnlp::core
