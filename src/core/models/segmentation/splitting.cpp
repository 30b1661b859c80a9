#include "models/segmentation/segmenter.h"

namespace deepnlp::core {
namespace {

class SegmenterWorkspace final : public EncoderWorkspace {
 public:
  explicit SegmenterWorkspace(const Segmenter& model) : EncoderWorkspace(model), model_(model) {}

  size_t scratch_bytes() const override {
    return EncoderWorkspace::scratch_bytes() + most_atoms_ * 2 * sizeof(Atom);
  }

  void split(View<const std::string_view> texts, Documents& out) {
    for (size_t first = 0, last = 0; first < texts.size(); first = last) {
      atoms_.clear();
      first_atoms_.clear();
      for (; last < texts.size() && atoms_.size() < 4 * block_tokens(); ++last) {
        first_atoms_.push_back(atoms_.size());
        atoms_.add(texts[last], model_.shape().by_character);
      }
      most_atoms_ = std::max<size_t>(most_atoms_, atoms_.size());
      texts_ = texts.slice(first, last - first);
      split_atoms(out);
    }
  }

 private:
  void split_atoms(Documents& out) {
    features_.read(atoms_);
    features_.match_tokens([&](auto hash, int64_t) { return model_.knows(hash); });
    list_passages(atoms_, passages_);
    texts_begun_ = token_start_ = 0;
    for (size_t first = 0, last = 0; first < passages_.size(); first = last) {
      described_.clear();
      while (last < passages_.size() && described_.token_count() < block_tokens()) {
        features_.describe(passages_[last++].all, described_);
      }
      decode(View<const Passage>(passages_).slice(first, last - first), out);
    }
    begin_texts_up_to(atoms_.size(), out);
  }

  void decode(View<const Passage> passages, Documents& out) {
    Encoding encoding = encode(described_, {0, described_.size()});
    const View<const float> boundaries = tape_.to_host(model_.boundary_scores(encoding));
    const Tensor script_scores = model_.multiword_head().scores(model_.hidden(encoding));
    const View<const float> scripts = tape_.to_host(script_scores);
    for (size_t i = 0; i < passages.size(); ++i) {
      const auto [all, core] = passages[i];
      for (int64_t atom = core.begin; atom < core.end; ++atom) {
        const int64_t row = encoding.offsets()[i] + atom - all.begin;
        const Boundary boundary = choose_boundary(atoms_[atom].gap, &boundaries[3 * row]);
        if (boundary == Boundary::none) continue;
        add_token(atom, boundary, &scripts[row * script_scores.cols()], out);
      }
    }
  }

  Boundary choose_boundary(Atom::Gap gap, const float* scores) const {
    if (gap >= Atom::Gap::hard_break) return Boundary::sentence;
    const bool must_end = gap == Atom::Gap::space && !model_.tokens_hold_spaces();
    return static_cast<Boundary>(std::max_element(scores + must_end, scores + 3) - scores);
  }

  /// A text without atoms is a document too.
  void begin_texts_up_to(int64_t atom, Documents& out) {
    for (; texts_begun_ < texts_.size() && first_atoms_[texts_begun_] <= atom; ++texts_begun_) {
      out.begin_text(texts_[texts_begun_]);
    }
  }

  void add_token(int64_t last_atom, Boundary boundary, const float* scripts, Documents& out) {
    begin_texts_up_to(last_atom, out);
    const std::string_view form = atoms_.text({token_start_, last_atom + 1});
    const auto begin = static_cast<size_t>(form.data() - texts_[texts_begun_ - 1].data());
    const bool may_expand = form.find_first_of("\t\n") == form.npos;
    out.add_token({begin, begin + form.size(), boundary == Boundary::sentence},
                  may_expand ? model_.multiwords().apply(form, "", scripts, scratch_) : form);
    token_start_ = last_atom + 1;
  }

  const Segmenter& model_;
  View<const std::string_view> texts_;  ///< Those that the atoms are of.
  std::vector<int64_t> first_atoms_;
  size_t texts_begun_ = 0, most_atoms_ = 0;
  int64_t token_start_ = 0;

  Atoms atoms_;
  AtomFeatures features_;
  std::vector<Passage> passages_;
  Sentences described_;
  Rewrites::Scratch scratch_;
};

}  // namespace

void Segmenter::split(View<const std::string_view> texts, Documents& out) const {
  workspaces().use<SegmenterWorkspace>(
      *this, [&](SegmenterWorkspace& workspace) { workspace.split(texts, out); });
}

void Splitter::add(std::string_view text, Documents& out) const {
  segmenter ? segmenter->split({&text, 1}, out) : out.add(rules, text);
}

Documents Splitter::split(const StringList& texts, int threads) const {
  const std::vector<std::string_view> all = texts.views();
  std::vector<Documents> shares(segmenter ? threads : 1);
  if (!segmenter) {
    for (const std::string_view text : all) {
      shares[0].add(rules, text);
    }
    return std::move(shares[0]);
  }

  // A thread takes the texts that start in its share of the bytes. One more takes in an empty last.
  const std::vector<int32_t>& starts = texts.offsets();
  const auto text_from = [&](int64_t byte) {
    return std::lower_bound(starts.begin(), starts.end() - 1, byte) - starts.begin();
  };
  constexpr int64_t least_bytes = 2048;
  interruptible_for(threads, starts.back() + 1, least_bytes, [&](Range bytes, int thread) {
    const auto first = text_from(bytes.begin), count = text_from(bytes.end) - first;
    segmenter->split(View<const std::string_view>(all).slice(first, count), shares[thread]);
  });
  for (size_t share = 1; share < shares.size(); ++share) {
    shares[0].append(shares[share]);
  }
  return std::move(shares[0]);
}

}  // namespace deepnlp::core
