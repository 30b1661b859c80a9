#include "deepnlp/multitask.h"

#include "api/tagged_data.h"
#include "api/training.h"
#include "models/tagging/prediction.h"

namespace deepnlp {
namespace {

class MultiTaskScratch {
 public:
  explicit MultiTaskScratch(const Model& model)
      : tagger_(api::unwrap<core::Tagger>(model)),
        engine_(tagger_),
        found_(tagger_.tasks().size()),
        by_task_(found_.size()) {}

  View<const View<const std::string_view>> predict(Tokens tokens) {
    api::read_sentence(tokens, sentence_);
    tagger_.check(sentence_);
    const int32_t length = sentence_.token_count();
    for (core::Tagging& own : found_) {
      own.resize(length, core::Tagging::Detail::tags);
    }
    engine_.predict(sentence_, {0, 1}, found_);

    tags_.resize(found_.size() * length);
    for (size_t task = 0; task < found_.size(); ++task) {
      const core::TagSet& tag_set = tagger_.tag_set(task);
      const auto own = View<std::string_view>(tags_).slice(task * length, length);
      for (int32_t t = 0; t < length; ++t) {
        own[t] = tag_set.names()[found_[task].name_at(tag_set, t, 0)];
      }
      by_task_[task] = own;
    }
    return by_task_;
  }

 private:
  const core::Tagger& tagger_;
  core::TaggerWorkspace engine_;
  core::Sentences sentence_;
  std::vector<core::Tagging> found_;
  std::vector<std::string_view> tags_;
  std::vector<View<const std::string_view>> by_task_;
};

}  // namespace

MultiTaskTagger::Data::Data() : state_(std::make_unique<core::MultiTaskData>()) {}
MultiTaskTagger::Data::Data(const Data& other)
    : state_(std::make_unique<core::MultiTaskData>(*other.state_)) {}
MultiTaskTagger::Data::~Data() = default;

MultiTaskTagger::Data& MultiTaskTagger::Data::operator=(const Data& other) {
  *state_ = *other.state_;
  return *this;
}

void MultiTaskTagger::Data::add(std::string_view task, Tokens tokens, Strings tags) {
  if (state_->tasks.find(api::checked_text(task, "a task's name")) == core::Vocabulary::absent) {
    core::TaggedSentences first;  // So that a refused sentence leaves no empty task behind.
    api::add_tagged(tokens, tags, first);
    state_->task(task).sentences = std::move(first);
  } else {
    api::add_tagged(tokens, tags, state_->task(task).sentences);
  }
}

void MultiTaskTagger::Data::add_unlabeled(Tokens tokens) {
  api::add_tokens(tokens, state_->unlabeled);
}

DEEPNLP_DEFINE_ESTIMATOR(MultiTaskTagger, core::multitask_kind, nullptr, tasks)

View<const View<const std::string_view>> MultiTaskTagger::predict(Tokens sentence,
                                                                  Workspace& workspace) const {
  return api::with_scratch<MultiTaskScratch>(
      workspace, *this, [&](MultiTaskScratch& scratch) { return scratch.predict(sentence); });
}

}  // namespace deepnlp
