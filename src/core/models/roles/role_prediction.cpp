#include "models/roles/role_prediction.h"

#include "base/interruption.h"
#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

/// Words read, and words tagged, at a time.
constexpr int64_t block_words = 512, block_rows = 256;

/// Row 0 is added to the scores of other words, and row 1 to the predicate's: it alone is V.
Storage upload_predicate_mask(Backend& backend, const TagSet& tags) {
  constexpr float ruled_out = -1e4f;
  const int32_t states = tags.state_count();
  std::vector<float> values(2 * states);
  for (int32_t state = 0; state < states; ++state) {
    const SpanTag tag = tags.span_tag(state);
    const bool is_predicate = tag.type == predicate_label;
    values[state] = is_predicate ? ruled_out : 0;
    values[states + state] = is_predicate && tag.place == Place::begin ? 0 : ruled_out;
  }
  const Storage mask = backend.matrix(2, states);
  backend.upload(values.data(), mask.matrix);
  return mask;
}

class RoleWorkspace final : public Workspace {
 public:
  explicit RoleWorkspace(const RoleLabeler& model)
      : model_(model),
        backend_(make_backend(model.device(), 1)),
        reading_(*backend_),
        answering_(*backend_),
        moves_(model.chain().upload_moves(reading_)),
        predicate_mask_(upload_predicate_mask(*backend_, model.chain().tags())) {}

  size_t scratch_bytes() const override { return reading_.capacity() + answering_.capacity(); }

  /// `out` has each excerpt's frames. Unless it `detects`, they come with their predicates.
  void label(const Sentences& sentences, View<const Excerpt> excerpts, bool detects,
             Tagging::Detail detail, Frames* out) {
    const int64_t most = block_words * backend_->block_scale();
    for (size_t first = 0, last = 0; first < excerpts.size(); first = last) {
      words_.clear();
      for (; last < excerpts.size() && words_.token_count() < most; ++last) {
        for (int64_t t = excerpts[last].read.begin; t < excerpts[last].read.end; ++t) {
          words_.add_token(sentences.token(t));
        }
        words_.end_sentence();
      }
      reading_.reset();
      const WordInputs inputs =
          model_.words().look_up(reading_, words_, {0, words_.token_count()}, scratch_);
      const RoleLabeler::Reading reading = model_.read(reading_, inputs, words_.offsets(), 0);
      ask(sentences, excerpts.slice(first, last - first), detects ? reading.detected : Tensor(),
          out + first);
      answer_all(reading, detail);
    }
  }

 private:
  void ask(const Sentences& sentences, View<const Excerpt> excerpts, Tensor detected, Frames* out) {
    const View<float> odds = reading_.host_array<float>(2 * words_.token_count());
    if (detected) backend_->download(softmax(detected).value(), odds.data());
    questions_.clear();
    asked_.clear();
    for (size_t index = 0; index < excerpts.size(); ++index) {
      const Excerpt& excerpt = excerpts[index];
      const Range rows = words_.tokens_of(static_cast<int64_t>(index));
      const int64_t start = sentences.offsets()[excerpt.sentence];
      const int64_t shift = rows.begin - excerpt.read.begin;
      for (int64_t t = excerpt.own.begin; detected && t < excerpt.own.end; ++t) {
        const float probability = odds[2 * (t + shift) + 1];
        if (probability > 0.5f) out[index].push_back({size_t(t - start), {}, probability});
      }
      for (Frame& frame : out[index]) {
        const int64_t v = start + static_cast<int64_t>(frame.predicate) + shift;
        const Range near = {std::max(v - Excerpt::reach, rows.begin),
                            std::min(v + Excerpt::reach + 1, rows.end)};
        questions_.push_back({near, v});
        asked_.push_back(&frame);
      }
    }
  }

  void answer_all(const RoleLabeler::Reading& reading, Tagging::Detail detail) {
    const int64_t most = block_rows * backend_->block_scale();
    for (size_t first = 0, last = 0; first < questions_.size(); first = last) {
      for (int64_t rows = 0; last < questions_.size() && rows < most; ++last) {
        rows += questions_[last].words.end - questions_[last].words.begin;
      }
      answering_.reset();
      const auto questions = View<const Question>(questions_).slice(first, last - first);
      const auto [scores, offsets] = model_.answer(answering_, reading, questions);
      const View<int32_t> is_predicate = answering_.host_array<int32_t>(scores.rows());
      std::fill(is_predicate.begin(), is_predicate.end(), 0);
      for (size_t i = 0; i < questions.size(); ++i) {
        is_predicate[offsets[i] + questions[i].predicate - questions[i].words.begin] = 1;
      }
      const Bags mask_rows = answering_.to_device(HostBags{is_predicate});
      backend_->run(BagSum{predicate_mask_.matrix, mask_rows, scores.value(), true});

      found_.resize(scores.rows(), detail);
      TagChain::decode(answering_, scores.value(), moves_.matrix, offsets, found_, 0);
      for (size_t i = 0; i < questions.size(); ++i) {
        fill(*asked_[first + i], questions[i], {offsets[i], offsets[i + 1]});
      }
    }
  }

  void fill(Frame& frame, const Question& question, Range rows) {
    const int64_t predicate_row = rows.begin + question.predicate - question.words.begin;
    const int64_t shift = static_cast<int64_t>(frame.predicate) - predicate_row;
    spans_.clear();
    found_.find_spans(model_.chain().tags(), rows, spans_);
    for (const auto& [begin, end, label] : spans_) {
      if (label == predicate_label) continue;
      const float confidence = found_.probabilities.empty() ? 1 : found_.confidence(begin, end);
      frame.arguments.push_back(
          {size_t(begin + shift), size_t(end + shift), std::string(label), confidence});
    }
  }

  const RoleLabeler& model_;
  std::unique_ptr<Backend> backend_;
  Tape reading_, answering_;
  Storage moves_, predicate_mask_;
  Sentences words_;
  WordEncoder::Scratch scratch_;
  std::vector<Question> questions_;
  std::vector<Frame*> asked_;
  Tagging found_;
  std::vector<Span> spans_;
};

}  // namespace

std::vector<Frames> label_roles(const RoleLabeler& model, WorkspacePool& pool,
                                const Sentences& sentences, const RoleRequest& request,
                                int threads) {
  model.words().lexicon().check(sentences);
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
    pool.use<RoleWorkspace>(model, [&](RoleWorkspace& workspace) {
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
