#include "models/roles/role_labeler.h"

#include "base/interruption.h"

namespace deepnlp::core {
namespace {

class RoleWorkspace final : public EncoderWorkspace {
 public:
  explicit RoleWorkspace(const RoleLabeler& model)
      : EncoderWorkspace(model), model_(model), decoder_(model.role_head(), tape().backend()) {}

  size_t scratch_bytes() const override {
    return EncoderWorkspace::scratch_bytes() + decoder_.scratch_bytes();
  }

  /// `out` has each excerpt's frames. Unless it `detects`, they come with their predicates.
  void label(const Sentences& sentences, View<const Excerpt> excerpts, bool detects,
             Tagging::Detail detail, Frames* out) {
    for (size_t first = 0, last = 0; first < excerpts.size(); first = last) {
      words_.clear();
      do {
        words_.add_sentence(sentences, excerpts[last++].read);
      } while (last < excerpts.size() && has_room_for(excerpts[last].read));

      Encoding encoding = encode(words_, {0, words_.size()});
      const auto probabilities =
          detects ? model_.predicate_head().decode(encoding) : View<const float>();
      list_predicates(sentences, excerpts.slice(first, last - first), probabilities, out + first);
      decoder_.decode(encoding, predicates_, frames_, detail);
    }
  }

 private:
  bool has_room_for(Range tokens) const {
    return words_.token_count() + tokens.end - tokens.begin <= block_tokens();
  }

  /// If there are `probabilities`, each likely predicate is first given a frame.
  void list_predicates(const Sentences& sentences, View<const Excerpt> excerpts,
                       View<const float> probabilities, Frames* out) {
    predicates_.clear();
    frames_.clear();
    for (size_t index = 0; index < excerpts.size(); ++index) {
      const Excerpt& excerpt = excerpts[index];
      const Range rows = words_.tokens_of(static_cast<int64_t>(index));
      const int64_t start = sentences.offsets()[excerpt.sentence];
      const int64_t shift = rows.begin - excerpt.read.begin;
      for (int64_t t = excerpt.own.begin; !probabilities.empty() && t < excerpt.own.end; ++t) {
        const float probability = probabilities[t + shift];
        if (probability > 0.5f) out[index].push_back({size_t(t - start), {}, probability});
      }
      for (Frame& frame : out[index]) {
        const int64_t v = start + static_cast<int64_t>(frame.predicate) + shift;
        const Range near = {std::max(v - Excerpt::reach, rows.begin),
                            std::min(v + Excerpt::reach + 1, rows.end)};
        predicates_.push_back({v, near});
        frames_.push_back(&frame);
      }
    }
  }

  const RoleLabeler& model_;
  RoleHead::Decoder decoder_;
  Sentences words_;
  std::vector<Predicate> predicates_;
  std::vector<Frame*> frames_;
};

}  // namespace

std::vector<Frames> label_roles(const RoleLabeler& model, const Sentences& sentences,
                                const RoleRequest& request, int threads) {
  model.encoder().lexicon().check(sentences);
  const std::vector<Excerpt> excerpts = Excerpt::cut(sentences);
  std::vector<Frames> found(excerpts.size());
  if (request.predicates) {
    for_each_frame(excerpts, *request.predicates, [&](int32_t, const Frame& frame, size_t owner) {
      found[owner].push_back({frame.predicate});
    });
  }

  const auto detail =
      request.with_confidence ? Tagging::Detail::confidences : Tagging::Detail::tags;
  interruptible_for(threads, static_cast<int64_t>(excerpts.size()), 8, [&](Range share, int) {
    model.workspaces().use<RoleWorkspace>(model, [&](RoleWorkspace& workspace) {
      const auto own = View<const Excerpt>(excerpts).slice(share.begin, share.end - share.begin);
      workspace.label(sentences, own, !request.predicates, detail, found.data() + share.begin);
    });
  });

  std::vector<Frames> frames(sentences.size());
  if (request.predicates) {
    std::vector<size_t> taken(excerpts.size());
    for_each_frame(excerpts, *request.predicates,
                   [&](int32_t sentence, const Frame&, size_t owner) {
                     frames[sentence].push_back(std::move(found[owner][taken[owner]++]));
                   });
    return frames;
  }
  for (size_t index = 0; index < excerpts.size(); ++index) {
    std::move(found[index].begin(), found[index].end(),
              std::back_inserter(frames[excerpts[index].sentence]));
  }
  return frames;
}

}  // namespace deepnlp::core
