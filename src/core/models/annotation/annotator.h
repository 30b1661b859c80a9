#pragma once

#include "deepnlp/layers.h"
#include "models/parsing/parser.h"
#include "models/roles/role_labeler.h"
#include "models/tagging/tagger.h"

namespace deepnlp::core {

extern const Kind annotator_kind;

/// A tagger, a role labeller and a parser in one file, which read the same tokens.
class Annotator final : public Model {
 public:
  /// The tasks that the tagger must have.
  enum Task { upos, xpos, chunks, names, task_count };
  static constexpr const char* task_names[task_count] = {"upos", "xpos", "chunks", "names"};

  struct Parts {
    std::shared_ptr<const MultiTaskTagger> tagger;
    std::shared_ptr<const RoleLabeler> roles;
    std::shared_ptr<const Parser> parser;
  };

  explicit Annotator(Parts parts);
  explicit Annotator(const Archive& file);

  const Kind& kind() const override { return annotator_kind; }
  const Parts& parts() const { return parts_; }
  Tokenizer tokenizer() const { return parts_.tagger->shape().tokenizer; }
  const TagSet& tag_set(Task task) const { return parts_.tagger->tag_set(heads_[task]); }

  /// Those that were not asked for are empty.
  struct Results {
    Tagging taggings[task_count];
    std::vector<Frames> frames;
    std::vector<Tree> trees;
  };

  Results annotate(const Sentences& sentences, const Layers& layers, int threads) const;

 private:
  void write_extras(ArchiveWriter& file) const override;

  Parts parts_;
  size_t heads_[task_count];
};

}  // namespace deepnlp::core
